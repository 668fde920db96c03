#include "kernels/census/op_args.h"
#include "kernels/common/cuda_rows.cuh"

namespace quintet::kernels::QUINTET_CUDA_NAMESPACE {
namespace {

#include "kernels/census/op_math-inl.h"

const Registration<CensusKernels> kRegistration({&RunCensus});

}  // namespace
}  // namespace quintet::kernels::QUINTET_CUDA_NAMESPACE
