#include "kernels/common/cuda_rows.cuh"
#include "kernels/smoothness/op_args.h"

namespace quintet::kernels::QUINTET_CUDA_NAMESPACE {
namespace {

#include "kernels/smoothness/op_math-inl.h"

const Registration<SmoothnessKernels> kRegistration({&RunSmoothness});

}  // namespace
}  // namespace quintet::kernels::QUINTET_CUDA_NAMESPACE
