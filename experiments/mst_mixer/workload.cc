#include "experiments/mst_mixer/workload.h"

#include "experiments/mst_mixer/answering.h"
#include "experiments/mst_mixer/experiment.h"

namespace quintet::mst_mixer {
namespace {

using google::protobuf::DownCastMessage;

// One micro-batch, which is one GPU's share of the published batch. Texts run
// evenly from 168 tokens down to 63, and answers from 24 to 6. A question has
// five words.
class RandomQuestions : public Dataset {
 public:
  explicit RandomQuestions(const MstMixerConfig& config)
      : top_k_(config.model().top_k()) {
    const int64_t count = config.trainer().micro_batch_size() > 0
                              ? std::min(config.trainer().micro_batch_size(),
                                         config.trainer().batch_size())
                              : config.trainer().batch_size();
    const int64_t rows = config.data().vis_feat_length();
    Random random(0, "workload");
    const auto words = [&](int64_t count) {
      Tokens tokens(count);
      for (int64_t& token : tokens)
        token =
            4 + random.Below(PlaceHolderToken(config.model().vocab_size()) - 4);
      return tokens;
    };
    for (int64_t i = 0; i < count; ++i) {
      const auto between = [&](int64_t most, int64_t fewest) {
        return most - kernels::CeilDiv((most - fewest) * i,
                                       std::max<int64_t>(1, count - 1));
      };
      const Prompt prompt = {.caption = words(between(168, 63) - 11),
                             .question = words(5)};
      Example& example = examples_.emplace_back(
          BuildSequence(config.model(), prompt, rows).value());
      for (const Stream& stream : StreamsOf(config.model()))
        example.streams.push_back(at::rand({rows, stream.width}));
      example.answer = words(between(24, 6) - 1);
    }
  }

  std::string SampleId(int64_t index) const override {
    return absl::StrCat(index);
  }
  uint64_t Fingerprint() const override { return 0; }

  absl::StatusOr<Batch> Load(
      std::span<const SampleDraw> samples) const override {
    std::vector<Example> chosen;
    for (const SampleDraw& sample : samples)
      chosen.push_back(examples_[sample.index]);
    return PackBatch(chosen, top_k_, /*equal_nodes=*/true);
  }

 private:
  int64_t Count() const override { return std::ssize(examples_); }

  int64_t top_k_;
  std::vector<Example> examples_;
};

void Shrink(Config& untyped) {
  auto& config = DownCastMessage<MstMixerConfig>(untyped);
  ModelConfig& model = *config.mutable_model();
  model.set_d_model(256);
  model.set_encoder_attention_heads(4);
  model.set_decoder_attention_heads(4);
  model.set_encoder_ffn_dim(1024);
  model.set_decoder_ffn_dim(1024);
  config.mutable_trainer()->set_batch_size(4);
}

std::unique_ptr<Dataset> MakeQuestions(const Config& config) {
  return std::make_unique<RandomQuestions>(
      DownCastMessage<MstMixerConfig>(config));
}

// With random weights a search could be decided at once, so like the original
// it runs every step.
void Generate(Experiment& experiment, const Config& untyped,
              const Dataset& data) {
  const GenerateConfig& config =
      DownCastMessage<MstMixerConfig>(untyped).generate();
  const auto& model = dynamic_cast<const MstMixer&>(experiment.model());
  for (int64_t first = 0; first < data.size(); first += config.batch_size()) {
    std::vector<SampleDraw> samples;
    for (int64_t i = first;
         i < std::min(data.size(), first + config.batch_size()); ++i)
      samples.push_back({i});
    const Batch batch = ForModel(LoadBatch(data, samples).value(), model);
    Noise noise(batch.tensors.at("keys"));
    BeamSearch(model, model.Encode(batch, noise).states, SetsOf(batch), config,
               Stopping::kAtFullLength);
  }
}

}  // namespace

Workload BenchmarkWorkload() {
  return {&Definition(), {"avsd_dstc7"}, &Shrink, &MakeQuestions, &Generate};
}

}  // namespace quintet::mst_mixer
