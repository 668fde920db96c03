#include "lib/testing/toy/experiment.h"

#include <torch/torch.h>

#include "absl/time/clock.h"
#include "data/random.h"
#include "lib/testing/toy/config.pb.h"

namespace quintet::toy {
namespace {

constexpr int64_t kWords = 11;
constexpr int64_t kLongest = 6;
constexpr int64_t kFaultySample = 5;

// Each word is followed by the next, so the model can learn them all.
class Sentences : public Dataset {
 public:
  Sentences(ToyConfig::Data config, bool training, uint64_t key)
      : config_(std::move(config)), training_(training), key_(key) {}

  std::string SampleId(int64_t index) const override {
    return absl::StrCat("=sentence ", index);
  }
  uint64_t Fingerprint() const override { return key_; }

  absl::StatusOr<Batch> Load(
      std::span<const SampleDraw> samples) const override {
    if (!training_)
      absl::SleepFor(absl::Milliseconds(config_.validation_delay_ms()));
    std::vector<int64_t> indices;
    std::vector<int64_t> starts;
    std::vector<int64_t> lengths;
    for (const SampleDraw& sample : samples) {
      if (training_ && sample.index == kFaultySample &&
          config_.fault() == ToyConfig::Data::UNREADABLE) {
        return BadInput(SampleId(sample.index), " is unreadable");
      }
      indices.push_back(sample.index);
      starts.push_back(Random(sample.key, "start").Below(kWords));
      lengths.push_back(
          1 + Random(DeriveKey(key_, sample.index), "length").Below(kLongest));
    }
    const at::Tensor real =
        at::arange(kLongest) < at::tensor(lengths).unsqueeze(1);
    return Batch{.tensors = {{"words", (at::tensor(starts).unsqueeze(1) +
                                        at::arange(kLongest)) %
                                           kWords},
                             {"real", real},
                             {"indices", at::tensor(indices)}},
                 .counts = {{"tokens", real.sum().item<double>()}}};
  }

 private:
  int64_t Count() const override { return training_ ? config_.samples() : 7; }

  ToyConfig::Data config_;
  bool training_;
  uint64_t key_;
};

struct Model : torch::nn::Module {
  explicit Model(const ToyConfig::Model& config)
      : unused(register_parameter("unused", at::ones({config.unused()}))),
        late(register_parameter("late", at::ones({config.width()}))),
        embedding(register_module(
            "embedding", torch::nn::Embedding(kWords, config.width()))),
        hidden(register_module(
            "hidden", torch::nn::Linear(config.width(), config.width()))),
        norm(register_module("norm", torch::nn::BatchNorm1d(config.width()))),
        tied(register_module("head", std::make_shared<torch::nn::Module>())
                 ->register_parameter("weight", embedding->weight)) {}

  at::Tensor unused, late;
  torch::nn::Embedding embedding;
  torch::nn::Linear hidden;
  torch::nn::BatchNorm1d norm;
  at::Tensor tied;
};

class Toy : public Experiment {
 public:
  Toy(ToyConfig config, Assets assets)
      : config_(std::move(config)),
        assets_(std::move(assets)),
        model_(config_.model()) {}

  torch::nn::Module& model() override { return model_; }

  absl::StatusOr<std::unique_ptr<Dataset>> OpenTrainingData() override {
    assets_.try_emplace("samples", absl::StrCat(config_.data().samples()));
    return Open(true);
  }
  absl::StatusOr<std::unique_ptr<Dataset>> OpenEvaluationData(
      const std::string& /*split*/) override {
    return Open(false);
  }
  Assets assets() const override { return assets_; }

  // "index" shows which samples a step saw.
  std::vector<Term> Terms(const Progress& /*progress*/) const override {
    return {{"entropy", 1, "tokens"}, {"size", 0.01}, {"index"}};
  }

  at::Tensor Forward(const Batch& batch, Noise& noise,
                     const Progress& progress) override {
    const at::Tensor& words = batch.tensors.at("words");
    const at::Tensor& indices = batch.tensors.at("indices");
    at::Tensor x = model_.hidden(model_.embedding(words));
    if (config_.model().batch_norm())
      x = model_.norm(x.flatten(0, 1)).view_as(x);
    if (progress.training)
      x = x * noise.Dropout("hidden", 0.2, noise.samples(), x[0].numel())
                  .view_as(x);
    if (Stage(progress) > 0) x = x * model_.late;
    const at::Tensor scores =
        at::linear(x, model_.tied).log_softmax(2, at::kFloat);
    const at::Tensor entropy =
        -(scores.gather(2, ((words + 1) % kWords).unsqueeze(2)).squeeze(2) *
          batch.tensors.at("real"))
             .sum(1);
    at::Tensor size = x.square().mean({1, 2});
    if (progress.training) size = WithFault(size, indices == kFaultySample);
    return at::stack({entropy, size.to(at::kFloat), indices.to(at::kFloat)});
  }

  bool UsesBatchStatistics() const override {
    return config_.model().batch_norm();
  }
  int64_t Stage(const Progress& progress) const override {
    return progress.step >= config_.model().late_step() ? 1 : 0;
  }

  absl::StatusOr<std::vector<Picture>> Draw(const Dataset& /*data*/) override {
    const at::Tensor weights = model_.tied.detach().cpu();
    return std::vector<Picture>{{"weights", "<b>",
                                 (weights.sigmoid() * 255)
                                     .to(at::kByte)
                                     .unsqueeze(2)
                                     .expand({-1, -1, 3}),
                                 weights.slice(1, 0, 3).unsqueeze(0)}};
  }

  absl::Status Predict(const Path& /*input*/, const Path& out) override {
    return WriteFile(out / "samples.txt", assets_.at("samples"));
  }

 private:
  absl::StatusOr<std::unique_ptr<Dataset>> Open(bool training) const {
    ASSIGN_OR_RETURN(const std::string text,
                     config_.data().path().empty()
                         ? std::string()
                         : ReadText(config_.data().path()));
    return std::make_unique<Sentences>(config_.data(), training,
                                       HashName(text));
  }

  at::Tensor WithFault(const at::Tensor& size, const at::Tensor& faulty) const {
    switch (config_.data().fault()) {
      case ToyConfig::Data::NAN_LOSS:
        return (size * at::where(faulty, -1, 1)).sqrt();
      case ToyConfig::Data::NAN_GRADIENT:
        return (size * faulty.logical_not()).sqrt();
      case ToyConfig::Data::OUT_OF_MEMORY:
        return at::empty({int64_t{1} << 50}, size.options());
      default:
        return size;
    }
  }

  ToyConfig config_;
  Assets assets_;
  Model model_;
};

}  // namespace

const ExperimentDefinition& Definition() {
  static const auto* const kDefinition = new ExperimentDefinition{
      .name = "toy",
      .summary = "A tiny language model.",
      .recipe_folder = "lib/testing/toy/configs",
      .config_type = &ToyConfig::default_instance(),
      .check = [](const Config&) { return absl::OkStatus(); },
      .create = [](const Config& config, const Assets& assets)
          -> absl::StatusOr<std::unique_ptr<Experiment>> {
        return std::make_unique<Toy>(
            google::protobuf::DownCastMessage<ToyConfig>(config), assets);
      }};
  return *kDefinition;
}

}  // namespace quintet::toy
