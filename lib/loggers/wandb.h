#ifndef QUINTET_LIB_LOGGERS_WANDB_H_
#define QUINTET_LIB_LOGGERS_WANDB_H_

#include <memory>
#include <string>

#include "lib/loggers/logger.h"

namespace quintet {

// Writes an offline run in wandb/ for `wandb sync`; it needs no key or network.
// A resumed run writes the file anew, with the same id.
std::unique_ptr<Logger> NewWandbLogger(const RunDescription& run,
                                       const std::string& project,
                                       const std::string& name);

}  // namespace quintet

#endif  // QUINTET_LIB_LOGGERS_WANDB_H_
