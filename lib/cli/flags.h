// Flags that several programs take. Flags only pick files; settings are fields.

#ifndef QUINTET_LIB_CLI_FLAGS_H_
#define QUINTET_LIB_CLI_FLAGS_H_

#include <gflags/gflags.h>

DECLARE_string(checkpoint);
DECLARE_string(config);
DECLARE_string(out);
DECLARE_bool(print_config);

#endif  // QUINTET_LIB_CLI_FLAGS_H_
