#include "kernels/common/cuda_rows.cuh"
#include "kernels/occlusion/op_args.h"

namespace quintet::kernels::QUINTET_CUDA_NAMESPACE {
namespace {

#include "kernels/occlusion/op_math-inl.h"

const Registration<OcclusionKernels> kRegistration({&RunOcclusion});

}  // namespace
}  // namespace quintet::kernels::QUINTET_CUDA_NAMESPACE
