#include "kernels/testing/cuda_stand_in.h"

#include <array>
#include <cmath>
#include <stdexcept>

#include "gtest/gtest.h"

namespace quintet::kernels::stand_in {
namespace {

constexpr int kThreads = 64;

struct Args {
  float* out;
  bool barrier;
};

// Each thread but the first reads what its left neighbour wrote.
void ReadNeighbour(Args args) {
  float* shared = DynamicShared();
  shared[threadIdx.x] = static_cast<float>(threadIdx.x);
  if (args.barrier) __syncthreads();
  if (threadIdx.x > 0) atomicAdd(args.out, shared[threadIdx.x - 1]);
}

float SumOfNeighbours(bool barrier, bool reverse) {
  stand_in_device = {.reverse = reverse};
  float sum = 0;
  Launch(&ReadNeighbour, 2, kThreads, kThreads * sizeof(float), nullptr,
         Args{&sum, barrier});
  return sum;
}

TEST(CudaStandIn, BarrierOrdersSharedMemory) {
  EXPECT_EQ(SumOfNeighbours(true, false), 62 * 63);
  EXPECT_EQ(SumOfNeighbours(true, true), 62 * 63);
}

TEST(CudaStandIn, ReverseOrderExposesAMissingBarrier) {
  EXPECT_EQ(SumOfNeighbours(false, false), 62 * 63);
  EXPECT_TRUE(std::isnan(SumOfNeighbours(false, true)));
}

TEST(CudaStandIn, ShufflesStayInsideAWarp) {
  std::array<float, kThreads> out = {};
  RunGrid(1, kThreads, 0, [&] {
    auto sum = static_cast<float>(threadIdx.x);
    for (int distance = 16; distance > 0; distance /= 2) {
      sum += __shfl_xor_sync(~0U, sum, distance);
    }
    out[threadIdx.x] = sum;
  });
  EXPECT_EQ(out[5], 496);
  EXPECT_EQ(out[40], 496 + 32 * 32);
}

TEST(CudaStandIn, ReportsADivergentBarrier) {
  const auto kernel = [] {
    if (threadIdx.x < 5) __syncthreads();
  };
  EXPECT_THROW(RunGrid(1, kThreads, 0, kernel), std::logic_error);
}

TEST(CudaStandIn, RefusesTooMuchSharedMemory) {
  EXPECT_THROW(RunGrid(1, kThreads, MaxSharedBytes() + 4, [] {}),
               std::logic_error);
}

}  // namespace
}  // namespace quintet::kernels::stand_in
