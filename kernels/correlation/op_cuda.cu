#include "kernels/common/cuda_rows.cuh"
#include "kernels/correlation/op_args.h"

namespace quintet::kernels::QUINTET_CUDA_NAMESPACE {
namespace {

#include "kernels/correlation/op_math-inl.h"

const Registration<CorrelationKernels> kRegistration({&RunCorrelation});

}  // namespace
}  // namespace quintet::kernels::QUINTET_CUDA_NAMESPACE
