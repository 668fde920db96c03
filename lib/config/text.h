// Configs as protobuf text, and `field=value` overrides.

#ifndef QUINTET_LIB_CONFIG_TEXT_H_
#define QUINTET_LIB_CONFIG_TEXT_H_

#include <string>
#include <string_view>

#include "lib/config/fields.h"

namespace quintet {

// Replaces `config`. Errors start with `source` and the line. The text may take
// 1 MiB.
absl::Status ParseConfig(std::string_view text, std::string_view source,
                         Config& config);

std::string ConfigText(const Config& config);

// Applies one of:
//   trainer.max_steps=200       data.path=sets/my chairs     (text needs no
//   quotes) model.z_scales=[2,4]        model.z_scales[0]=1          (a list is
//   replaced) trainer.optimizer.groups[0].lr=1e-5                      (one
//   past the end appends) trainer.schedule={kind: COSINE}
absl::Status ApplyOverride(std::string_view assignment, Config& config);

}  // namespace quintet

#endif  // QUINTET_LIB_CONFIG_TEXT_H_
