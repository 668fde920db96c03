#include "kernels/common/cuda_rows.cuh"
#include "kernels/gru_gates/op_args.h"

namespace quintet::kernels::QUINTET_CUDA_NAMESPACE {
namespace {

#include "kernels/gru_gates/op_math-inl.h"

const Registration<GruKernels> kRegistration({&RunGru});

}  // namespace
}  // namespace quintet::kernels::QUINTET_CUDA_NAMESPACE
