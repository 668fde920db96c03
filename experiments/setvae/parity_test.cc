// Replays the original's results through the code that trains and scores.

#include <torch/torch.h>

#include "experiments/setvae/experiment.h"
#include "experiments/setvae/metrics/generation.h"
#include "experiments/setvae/model/loss.h"
#include "kernels/matching/op.h"
#include "kernels/testing/harness.h"
#include "lib/config/text.h"
#include "lib/testing/parity_case.h"

namespace quintet::setvae {
namespace {

using absl::StrCat;
using kernels::TestBackend;

// The original's layout: [sets, padded size, ...], where `real` is true.
struct Padded {
  explicit Padded(const at::Tensor& mask) : real(mask.logical_not()) {
    const at::Tensor sizes = real.sum(1).cpu();
    sets = PackedSets::FromSizes(
        {sizes.data_ptr<int64_t>(), static_cast<size_t>(sizes.numel())},
        mask.device());
  }

  at::Tensor Pack(const at::Tensor& padded) const {
    return padded.index({real});
  }
  at::Tensor Unpack(const at::Tensor& rows) const {
    std::vector<int64_t> shape = real.sizes().vec();
    shape.insert(shape.end(), rows.sizes().begin() + 1, rows.sizes().end());
    return at::zeros(shape, rows.options()).index_put_({real}, rows.detach());
  }

  at::Tensor real;
  PackedSets sets;
};

class RecordedNoise : public Noise {
 public:
  RecordedNoise(const ParityCase& recorded, const Padded& output)
      : Noise(at::zeros({output.sets.count()}, output.sets.offsets.options())),
        recorded_(recorded),
        output_(output) {}

  at::Tensor Rows(std::string_view name, Distribution /*distribution*/,
                  const PackedSets& sets, int64_t width) override {
    const at::Tensor values = recorded_.Get(StrCat("noise.", name));
    return (name.starts_with("z.") ? values : output_.Pack(values))
        .view({sets.rows, width});
  }
  at::Tensor Choices(std::string_view name, const at::Tensor& /*weights*/,
                     const PackedSets& /*sets*/) override {
    return output_.Pack(recorded_.Get(StrCat("noise.", name)));
  }

 private:
  const ParityCase& recorded_;
  const Padded& output_;
};

SetVaeConfig ConfigOf(const ParityCase& recorded) {
  SetVaeConfig config;
  for (const auto& [name, value] : recorded.config().items()) {
    if (name == "epoch") continue;
    const std::string text = value == "hungarian" ? "APPROXIMATE_EMD"
                             : value.is_string()  ? value.get<std::string>()
                                                  : value.dump();
    const bool of_loss =
        LossConfig::descriptor()->FindFieldByName(name) != nullptr;
    EXPECT_EQ(
        ApplyOverride(StrCat(of_loss ? "loss." : "model.", name, "=", text),
                      config),
        absl::OkStatus());
  }
  // The original decides this by width.
  const int width = config.model().input_dim();
  config.mutable_model()->set_squash(width == 2   ? ModelConfig::ALL
                                     : width == 4 ? ModelConfig::LAST
                                                  : ModelConfig::NONE);
  EXPECT_EQ(Definition().check(config), absl::OkStatus());
  return config;
}

// Checks "output.MEAN.level" and "output.LOG_VARIANCE.level".
void CheckGaussians(ParityCase& recorded, const Levels& levels,
                    const char* mean, const char* log_variance) {
  for (size_t level = 0; level < levels.size(); ++level) {
    const std::vector<at::Tensor> halves = levels[level].chunk(2, -1);
    recorded.Check(StrCat("output.", mean, ".", level), halves[0]);
    recorded.Check(StrCat("output.", log_variance, ".", level),
                   halves[1].clamp(-4, 3));
  }
}

void CheckDecoded(ParityCase& recorded, const SetVae::Decoded& decoded,
                  const Padded& output) {
  recorded.Check("output.decoder_input", output.Unpack(decoded.rows[0]));
  recorded.Check("output.set", output.Unpack(decoded.points));
  for (size_t level = 0; level < decoded.latents.size(); ++level)
    recorded.Check(StrCat("output.z.", level), decoded.latents[level]);
}

void ReplayTraining(ParityCase& recorded) {
  const SetVaeConfig config = ConfigOf(recorded);
  SetVae model(config.model());
  recorded.LoadWeights(model);
  const Padded input(recorded.Get("input.set_mask"));
  const Padded output(recorded.Get("noise.mask"));
  RecordedNoise noise(recorded, output);
  const at::Tensor points =
      input.Pack(recorded.Get("input.set")).requires_grad_();

  const Levels features =
      model.Encode(points, input.sets, input.real.size(1), noise);
  const SetVae::Decoded decoded = model.Decode(
      input.sets, {.features = features, .keep_rows = true}, noise);
  const at::Tensor means =
      LossValues(config.loss(), decoded, points.detach(), input.sets).mean(1);
  std::vector<float> weights;
  for (const Term& term :
       LossTerms(config, {.epoch = recorded.config().value("epoch", 0)}))
    weights.push_back(static_cast<float>(term.weight));
  const at::Tensor loss = means.dot(at::tensor(weights).to(means.device()));
  loss.backward();

  CheckDecoded(recorded, decoded, output);
  CheckGaussians(recorded, decoded.posteriors, "delta_mu", "delta_logvar");
  const size_t last = features.size() - 1;
  for (size_t level = 0; level <= last; ++level)
    recorded.Check(StrCat("output.feature.", level), features[last - level]);
  const auto [pool, broadcast] =
      model.Attention(decoded, input.sets, last, noise);
  recorded.Check("output.last_project_attention",
                 output.Unpack(pool.transpose(0, 1)).permute({2, 0, 1, 3}));
  recorded.Check(
      "output.last_broadcast_attention",
      output.Unpack(broadcast.transpose(0, 1)).permute({2, 0, 1, 3}));
  recorded.Check("output.kls", at::stack(decoded.kls, 1));
  recorded.Check("output.l2", means[0]);
  recorded.Check("output.kl", means[1]);
  recorded.Check("output.topdown_kl", means.slice(0, 2));
  recorded.Check("output.loss", loss);
  recorded.Check("grad.input.set", input.Unpack(points.grad()));
  recorded.CheckGradients(model);
}

void ReplaySampling(ParityCase& recorded) {
  SetVae model(ConfigOf(recorded).model());
  recorded.LoadWeights(model);
  model.eval();
  const at::NoGradGuard no_gradients;
  const Padded output(recorded.Get("noise.mask"));
  ASSERT_TRUE(
      output.sets.offsets.diff().equal(recorded.Get("input.cardinality")));
  RecordedNoise noise(recorded, output);

  const SetVae::Decoded decoded =
      model.Decode(output.sets, {.keep_rows = true}, noise);
  CheckDecoded(recorded, decoded, output);
  CheckGaussians(recorded, decoded.priors, "mu", "logvar");
  SetVae::Guide given;
  while (given.latents.size() < decoded.latents.size())
    given.latents.push_back(
        recorded.Get(StrCat("input.latent.", given.latents.size())));
  recorded.Check("output.set_from_latents",
                 output.Unpack(model.Decode(output.sets, given, noise).points));
}

void ReplayMatching(ParityCase& recorded) {
  const at::Tensor a = recorded.Get("input.a").requires_grad_();
  const at::Tensor b = recorded.Get("input.b").requires_grad_();
  const auto sets = [](const at::Tensor& stack) {
    return PackedSets::Uniform(stack.size(0), stack.size(1), stack.device());
  };
  const at::Tensor costs =
      kernels::MatchingCost(a.flatten(0, 1), sets(a), b.flatten(0, 1), sets(b));
  costs.sum().backward();
  recorded.Check("output.match_cost", costs);
  recorded.Check("grad.input.a", a.grad());
  recorded.Check("grad.input.b", b.grad());
}

void ReplayMetrics(ParityCase& recorded, at::Device device) {
  ASSERT_EQ(recorded.config(), nlohmann::json({{"resolution", 28}}));
  const Sets samples = recorded.Get("input.sample").cpu().unbind();
  const Sets references = recorded.Get("input.ref").cpu().unbind();
  const auto check = [&](const std::string& name, double value) {
    recorded.Check("output." + name, at::tensor(value));
  };
  for (const auto& [distance, lower, upper] :
       {std::tuple(Distance::kChamfer, "cd", "CD"),
        {Distance::kApproximateEmd, "emd", "EMD"}}) {
    const at::Tensor across = AllPairs(distance, references, samples, device);
    const auto within = [&](const Sets& sets) {
      return AllPairs(distance, sets, device) +
             PairedDistances(distance, sets, sets, device).diag();
    };
    recorded.Check(StrCat("output.", lower, ".ref_sample"), across);
    recorded.Check(StrCat("output.", lower, ".ref_ref"), within(references));
    recorded.Check(StrCat("output.", lower, ".sample_sample"), within(samples));
    const GenerationScores scores =
        ScoreGeneration(across, AllPairs(distance, references, device),
                        AllPairs(distance, samples, device));
    check(StrCat("lgan_mmd-", upper), scores.mmd);
    check(StrCat("lgan_mmd_smp-", upper), scores.mmd_sample);
    check(StrCat("lgan_cov-", upper), scores.coverage);
    check(StrCat("1-NN-", upper, "-acc"), scores.accuracy);
    check(StrCat("1-NN-", upper, "-acc_t"), scores.reference_accuracy);
    check(StrCat("1-NN-", upper, "-acc_f"), scores.sample_accuracy);
    const auto pairs = std::min(std::ssize(samples), std::ssize(references));
    recorded.Check(
        StrCat("output.paired.", upper),
        PairedDistances(distance, {samples.begin(), samples.begin() + pairs},
                        {references.begin(), references.begin() + pairs},
                        device));
  }
  recorded.Check("output.exact_emd.ref_sample",
                 AllPairs(Distance::kExactEmd, references, samples, device));
  recorded.Check("output.jsd_counts.sample", GridCounts(samples));
  recorded.Check("output.jsd_counts.ref", GridCounts(references));
  check("JSD", JensenShannon(GridCounts(samples), GridCounts(references)));
  ReplayMatching(recorded);
}

using ParityTest = kernels::KernelTest;
INSTANTIATE_TEST_SUITE_P(On, ParityTest,
                         testing::Values(TestBackend::kAvx512,
                                         TestBackend::kAvx2, TestBackend::kSse2,
                                         TestBackend::kStandIn,
                                         TestBackend::kCuda,
                                         TestBackend::kReference),
                         testing::PrintToStringParamName());

TEST_P(ParityTest, EveryCase) {
  for (const Path& path : FindParityCases("setvae")) {
    ParityCase recorded(path, device());
    if (recorded.kind() == "train") {
      ReplayTraining(recorded);
    } else if (recorded.kind() == "sample") {
      ReplaySampling(recorded);
    } else if (recorded.kind() == "metrics") {
      ReplayMetrics(recorded, device());
    } else {
      ADD_FAILURE() << path << " is of the unknown kind " << recorded.kind();
    }
  }
}

}  // namespace
}  // namespace quintet::setvae
