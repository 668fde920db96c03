#include "data/testing/readers.h"

#include "lib/config/text.h"
#include "lib/train/trainer.pb.h"

namespace quintet {

std::vector<Reader> Readers() {
  const auto file = [](std::string_view bytes) -> Reading {
    TrainerConfig config;
    ASSIGN_OR_RETURN(const std::string_view text, AsText(bytes));
    RETURN_IF_ERROR(ParseConfig(text, "mine.textproto", config));
    return ConfigText(config);
  };
  const auto field = [](std::string_view bytes) -> Reading {
    TrainerConfig config;
    RETURN_IF_ERROR(ApplyOverride(bytes, config));
    return ConfigText(config);
  };
  return {
      {"config", Reader::kText,
       "# Mine\nsteps: 20\ndevice: \"cpu\"\noptimizer {\n  kind: ADAMW\n  "
       "groups { lr: 1e-5 }\n}\n",
       file},
      {"override", Reader::kBinary, "optimizer.groups[0].lr=1e-5", field},
      {"section override", Reader::kBinary, "schedule={kind: COSINE}", field}};
}

}  // namespace quintet
