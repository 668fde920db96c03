#include <torch/torch.h>

#include "data/testing/status_and_files.h"
#include "lib/gpu/graph_cache.h"

namespace quintet::gpu {
namespace {

using Tensors = GraphCache::Tensors;

TEST(ChooseDevice, ReadsNamesAndExplainsRefusals) {
  EXPECT_EQ(ChooseDevice("CPU", 3).value(), at::kCPU);
  EXPECT_EQ(ChooseDevice("auto", 0)->is_cuda(), torch::cuda::is_available());
  EXPECT_THAT(ChooseDevice("cuda:-1", 0),
              IsBadInput("expected auto, cpu, cuda or cuda:N"));
  EXPECT_THAT(ChooseDevice("cuda:99", 0), IsBadInput("GPU"));
  EXPECT_THAT(CheckDriver(12020, 13000),
              IsBadInput("supports CUDA 12.2, but this build needs CUDA 13"));
  EXPECT_TRUE(CheckDriver(12020, 12080).ok());
  EXPECT_THAT(CheckCard("V100", 7, 0),
              IsBadInput("V100 has compute capability 7.0"));
  EXPECT_TRUE(CheckCard("T4", 7, 5).ok());
}

// Like a real graph, it reads and writes only the tensors that it was recorded
// with.
class HostGraph : public Graph {
 public:
  explicit HostGraph(std::function<void()> replay)
      : replay_(std::move(replay)) {}
  void Replay() override { replay_(); }

 private:
  std::function<void()> replay_;
};

// Returns how often the function itself ran.
int CheckRunningSums(GraphCache& cache, at::Device device,
                     const at::Tensor& total) {
  int calls = 0;
  const auto add = [&](const Tensors& inputs) {
    ++calls;
    return Tensors{total.add_(inputs[0].sum()) * 2};
  };
  Tensors results;
  std::vector<float> wanted = {0};
  for (int step = 0; step < 24; ++step) {
    // Two stages of two shapes.
    const at::Tensor input = at::full({1 + step % 2}, step, at::kFloat);
    results.push_back(cache.Run({step / 12}, Upload({input}, device), add)[0]);
    wanted.push_back(wanted.back() + 2 * input.sum().item<float>());
  }
  EXPECT_TRUE(at::stack(results).cpu().equal(at::tensor(wanted).slice(0, 1)));
  return calls;
}

TEST(GraphCache, ReplaysEachStageAndShapeAfterEagerRuns) {
  const at::Tensor total = at::zeros({});
  GraphCache cache([&](GraphCache::Function /*function*/, const Tensors& inputs,
                       Tensors& outputs) {
    outputs = {at::empty({})};
    return std::make_unique<HostGraph>(
        [=] { outputs[0].copy_(total.add_(inputs[0].sum()) * 2); });
  });
  EXPECT_EQ(CheckRunningSums(cache, at::kCPU, total),
            4 * GraphCache::kEagerRuns);
}

TEST(GraphCache, ReplaysRealGraphs) {
  if (!torch::cuda::is_available()) GTEST_SKIP() << "no GPU, or a CPU build";
  const at::Device device = ChooseDevice("cuda", 0).value();
  GraphCache cache;
  EXPECT_EQ(CheckRunningSums(cache, device, at::zeros({}, device)),
            4 * (GraphCache::kEagerRuns + 1));
}

}  // namespace
}  // namespace quintet::gpu
