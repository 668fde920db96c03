// Posts a run's start, validations and end to a Slack incoming webhook.

#ifndef QUINTET_LIB_LOGGERS_SLACK_H_
#define QUINTET_LIB_LOGGERS_SLACK_H_

#include <memory>
#include <string>

#include "absl/time/time.h"
#include "lib/loggers/logger.h"

namespace quintet {

// The address is a secret, so it comes from the environment and not the config.
constexpr const char* kSlackWebhookVariable = "QUINTET_SLACK_WEBHOOK";

// `text` with that address blanked out.
std::string WithoutWebhook(std::string_view text);

struct SlackTiming {
  absl::Duration between_posts = absl::Seconds(1);  // Slack's rate limit.
  absl::Duration request = absl::Seconds(10);
  absl::Duration at_end = absl::Seconds(4);  // The longest that End() waits.
};

// Posts from a thread of its own, so a slow server never holds up training.
// Messages that queue up go out as one.
std::unique_ptr<Logger> NewSlackLogger(const RunDescription& run,
                                       std::string webhook,
                                       const SlackTiming& timing = {});

}  // namespace quintet

#endif  // QUINTET_LIB_LOGGERS_SLACK_H_
