#include "kernels/common/cuda_rows.cuh"
#include "kernels/convex_upsample/op_args.h"

namespace quintet::kernels::QUINTET_CUDA_NAMESPACE {
namespace {

#include "kernels/convex_upsample/op_math-inl.h"

const Registration<UpsampleKernels> kRegistration({&RunUpsample});

}  // namespace
}  // namespace quintet::kernels::QUINTET_CUDA_NAMESPACE
