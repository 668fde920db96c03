#include "lib/cli/flags.h"

DEFINE_string(checkpoint, "",
              "A run folder (its best checkpoint), a checkpoint, or the "
              "original's file.");
DEFINE_string(config, "", "A recipe's name, or a .textproto file.");
DEFINE_string(out, "",
              "The folder to write to. By default, a new one under runs/.");
DEFINE_bool(print_config, false,
            "Prints the resolved config, and does nothing else.");
