#ifndef QUINTET_LIB_LOGGERS_TENSORBOARD_H_
#define QUINTET_LIB_LOGGERS_TENSORBOARD_H_

#include <memory>

#include "lib/loggers/logger.h"

namespace quintet {

// Writes scalars, images, point clouds and settings to tensorboard/. Each start
// gets a file of its own, which tells TensorBoard to drop what lies beyond the
// cut.
std::unique_ptr<Logger> NewTensorBoardLogger(const RunDescription& run,
                                             const LogCut& cut);

}  // namespace quintet

#endif  // QUINTET_LIB_LOGGERS_TENSORBOARD_H_
