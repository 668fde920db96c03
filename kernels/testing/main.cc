// The main function of every test that uses LibTorch.

#include <ATen/ATen.h>
#include <ATen/Parallel.h>

#include "gmock/gmock.h"
#include "kernels/common/allocator.h"

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  quintet::kernels::InstallCpuAllocator();
  // Tests run side by side, and spinning threads would starve each other.
  setenv("OMP_WAIT_POLICY", "passive", /*replace=*/0);
  setenv("QUINTET_CACHE", (testing::TempDir() + "cache").c_str(),
         /*replace=*/1);
  at::set_num_threads(2);
  return RUN_ALL_TESTS();
}
