// What the text metrics take and give.

#ifndef QUINTET_EXPERIMENTS_MST_MIXER_METRICS_WORDS_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_METRICS_WORDS_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_split.h"

namespace quintet::mst_mixer {

using Words = std::vector<std::string>;

// The longest answer or reference that is scored.
constexpr size_t kMostWords = 500;

inline Words SplitWords(std::string_view text) {
  return absl::StrSplit(text, absl::ByAsciiWhitespace(), absl::SkipEmpty());
}

struct Attempt {
  Words hypothesis;
  std::vector<Words> references;  // At least one.
};

struct CorpusScore {
  double all = 0;
  std::vector<double> each;
};

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_METRICS_WORDS_H_
