#ifndef QUINTET_LIB_TRAIN_EXCEPTIONS_H_
#define QUINTET_LIB_TRAIN_EXCEPTIONS_H_

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace quintet {

// Turns what LibTorch and the standard library throw into a failure that a user
// can read. Running out of memory names the fields to lower.
absl::Status CatchingExceptions(absl::FunctionRef<absl::Status()> body);

}  // namespace quintet

#endif  // QUINTET_LIB_TRAIN_EXCEPTIONS_H_
