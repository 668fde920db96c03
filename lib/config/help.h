#ifndef QUINTET_LIB_CONFIG_HELP_H_
#define QUINTET_LIB_CONFIG_HELP_H_

#include <string>

#include "lib/config/fields.h"

namespace quintet {

// Every field of the config, with its value there and its .proto comment.
std::string FieldsHelp(const Config& config);

}  // namespace quintet

#endif  // QUINTET_LIB_CONFIG_HELP_H_
