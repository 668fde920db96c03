// Runs a test on every back end, and compares an op with its reference.

#ifndef QUINTET_KERNELS_TESTING_HARNESS_H_
#define QUINTET_KERNELS_TESTING_HARNESS_H_

#include <ATen/ATen.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "kernels/common/backend.h"

namespace quintet::kernels {

enum class TestBackend : uint8_t {
  kAvx512,
  kAvx2,
  kSse2,
  kStandIn,
  kStandInReversed,  // Also with little shared memory, like an older card.
  kCuda,
  kReference,
};

void PrintTo(TestBackend backend, std::ostream* out);

// Each form of the kernels: all of TestBackend but the reference.
std::vector<TestBackend> FusedBackends();

// Selects the back end for one test, or skips it on a machine that lacks it.
class KernelTest : public testing::TestWithParam<TestBackend> {
 protected:
  using Tensors = std::vector<at::Tensor>;
  using Op = std::function<Tensors(const Tensors&)>;

  void SetUp() override;
  void TearDown() override;

  static at::Device device();

  // Where an op gives the same bits twice. Atomic sums on a GPU do not.
  enum class Repeats : uint8_t { kEverywhere, kOnTheCpu };

  // Expects `op` to give its reference's outputs and gradients, the reference
  // running in float64 on the CPU, and to give the same bits twice. `inputs`
  // are CPU tensors; all the defined floating-point ones get gradients.
  static void ExpectMatchesReference(const Op& op, const Tensors& inputs,
                                     double tolerance = 2e-5,
                                     Repeats repeats = Repeats::kEverywhere);

 private:
  std::optional<ScopedBackend> backend_;
};

#define QUINTET_TEST_ON_EVERY_BACKEND(Suite)                             \
  INSTANTIATE_TEST_SUITE_P(                                              \
      On, Suite, testing::ValuesIn(::quintet::kernels::FusedBackends()), \
      testing::PrintToStringParamName())

// ||got - want|| / ||want||, or infinity for another shape or a NaN. Where
// `want` is all zero, the error is absolute.
double RelativeError(const at::Tensor& got, const at::Tensor& want);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_TESTING_HARNESS_H_
