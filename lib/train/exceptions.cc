#include "lib/train/exceptions.h"

#include <c10/util/Exception.h>

#include "absl/strings/str_cat.h"

namespace quintet {
namespace {

absl::Status OutOfMemory(std::string_view detail) {
  return absl::ResourceExhaustedError(
      absl::StrCat("out of memory (", detail,
                   ").\nLower trainer.micro_batch_size, which leaves the "
                   "result as it is, or "
                   "trainer.validation.batch_size, or make the model or the "
                   "samples smaller."));
}

}  // namespace

absl::Status CatchingExceptions(absl::FunctionRef<absl::Status()> body) try {
  return body();
} catch (const c10::OutOfMemoryError& error) {
  return OutOfMemory(error.what_without_backtrace());
} catch (const std::bad_alloc&) {
  return OutOfMemory("in main memory");
} catch (const c10::Error& error) {
  return absl::InternalError(error.what_without_backtrace());
} catch (const std::exception& error) {
  return absl::InternalError(error.what());
}

}  // namespace quintet
