#include "kernels/common/cuda_team.cuh"
#include "kernels/random/op_args.h"

namespace quintet::kernels::QUINTET_CUDA_NAMESPACE {
namespace {

#include "kernels/random/op_math-inl.h"

// A thread fills four neighbouring elements. They come from one Philox block,
// unless a set's size shifts the blocks of the sets after it.
__global__ void __launch_bounds__(kTeamThreads)
    FillKernel(const RandomArgs args) {
  const PointSets& out = args.out;
  const int64_t end = std::min(4 * GridThread() + 4, out.rows * out.width);
  for (int64_t at = 4 * GridThread(); at < end;) {
    const int set = SetOfRow(out.offsets, out.sets, at / out.width);
    const int64_t position = at - out.offsets[set] * out.width;
    const int64_t stop = std::min(end, out.offsets[set + 1] * out.width);
    float four[4];
    DrawFour(args, set, static_cast<uint32_t>(position / 4), four);
    for (int i = 0; i < 4; ++i) {
      if (i >= position % 4 && at < stop) out.points[at++] = four[i];
    }
  }
}

void Fill(const RandomArgs& args, Stream stream) {
  LaunchThreads(&FillKernel, CeilDiv(args.out.rows * args.out.width, 4), stream,
                args);
}

const Registration<RandomKernels> kRegistration({&Fill});

}  // namespace
}  // namespace quintet::kernels::QUINTET_CUDA_NAMESPACE
