#include "kernels/testing/harness.h"

#include <torch/torch.h>

#include <cmath>
#include <limits>

#include "hwy/targets.h"
#include "kernels/testing/cuda_stand_in.h"

namespace quintet::kernels {
namespace {

using Tensors = std::vector<at::Tensor>;

// The outputs, then the gradient of a fixed random sum of them for each input.
Tensors OutputsAndGradients(const std::function<Tensors(const Tensors&)>& op,
                            const Tensors& inputs, at::Device device,
                            at::ScalarType type) {
  Tensors leaves;
  for (const at::Tensor& input : inputs) {
    if (!input.defined()) {
      leaves.emplace_back();
    } else if (input.is_floating_point()) {
      leaves.push_back(input.detach()
                           .to(device, type, false, /*copy=*/true)
                           .requires_grad_());
    } else {
      leaves.push_back(input.to(device));
    }
  }
  Tensors results = op(leaves);
  at::Generator generator = at::detail::createCPUGenerator(1);
  at::Tensor sum = at::zeros({}, at::device(device).dtype(type));
  for (const at::Tensor& output : results) {
    sum = sum +
          (output.to(device) * at::randn(output.sizes(), generator).to(device))
              .sum();
  }
  if (sum.requires_grad()) sum.backward();
  for (const at::Tensor& leaf : leaves) {
    if (!leaf.defined() || !leaf.requires_grad()) continue;
    results.push_back(leaf.grad().defined() ? leaf.grad()
                                            : at::zeros_like(leaf));
  }
  return results;
}

int64_t HighwayTarget(TestBackend backend) {
  if (backend == TestBackend::kAvx512) return HWY_AVX3;
  if (backend == TestBackend::kAvx2) return HWY_AVX2;
  return backend == TestBackend::kSse2 ? HWY_SSE2 : 0;
}

}  // namespace

void PrintTo(TestBackend backend, std::ostream* out) {
  constexpr std::array kNames = {
      "Avx512",          "Avx2", "Sse2",     "StandIn",
      "StandInReversed", "Cuda", "Reference"};
  *out << kNames[static_cast<int>(backend)];
}

std::vector<TestBackend> FusedBackends() {
  return {TestBackend::kAvx512,
          TestBackend::kAvx2,
          TestBackend::kSse2,
          TestBackend::kStandIn,
          TestBackend::kStandInReversed,
          TestBackend::kCuda};
}

void KernelTest::SetUp() {
  at::manual_seed(0);
  const TestBackend backend = GetParam();
  if (const int64_t target = HighwayTarget(backend); target != 0) {
    if ((hwy::SupportedTargets() & target) == 0) {
      GTEST_SKIP() << "this processor lacks " << hwy::TargetName(target);
    }
    hwy::SetSupportedTargetsForTest(target);
  } else if (backend == TestBackend::kCuda) {
    if (!torch::cuda::is_available()) GTEST_SKIP() << "no GPU, or a CPU build";
  } else if (backend == TestBackend::kReference) {
    backend_.emplace(Backend::kReference);
  } else {
    backend_.emplace(Backend::kCudaStandIn);
    stand_in::stand_in_device = {};
    if (backend == TestBackend::kStandInReversed) {
      stand_in::stand_in_device = {
          .reverse = true, .multiprocessors = 2, .max_shared_bytes = 64 << 10};
    }
  }
}

void KernelTest::TearDown() { hwy::SetSupportedTargetsForTest(0); }

at::Device KernelTest::device() {
  return GetParam() == TestBackend::kCuda ? at::Device(at::kCUDA, 0) : at::kCPU;
}

void KernelTest::ExpectMatchesReference(const Op& op, const Tensors& inputs,
                                        double tolerance, Repeats repeats) {
  const Tensors got = OutputsAndGradients(op, inputs, device(), at::kFloat);
  const Tensors again = OutputsAndGradients(op, inputs, device(), at::kFloat);
  const ScopedBackend reference(Backend::kReference);
  const Tensors want = OutputsAndGradients(op, inputs, at::kCPU, at::kDouble);
  ASSERT_EQ(got.size(), want.size());
  for (size_t i = 0; i < got.size(); ++i) {
    SCOPED_TRACE(testing::Message()
                 << "result " << i << " (outputs, then gradients) of shape "
                 << want[i].sizes());
    EXPECT_LE(RelativeError(got[i], want[i]), tolerance);
    if (device().is_cuda() && repeats == Repeats::kOnTheCpu) continue;
    EXPECT_TRUE(at::equal(got[i], again[i])) << "not deterministic";
  }
}

double RelativeError(const at::Tensor& got, const at::Tensor& want) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (got.sizes() != want.sizes()) return kInfinity;
  const at::Tensor target = want.detach().to(at::kCPU, at::kDouble);
  const auto error =
      (got.detach().to(at::kCPU, at::kDouble) - target).norm().item<double>();
  const auto scale = target.norm().item<double>();
  if (std::isnan(error)) return kInfinity;
  // A true zero computed in float64 is not quite zero.
  return scale < 1e-12 ? error : error / scale;
}

}  // namespace quintet::kernels
