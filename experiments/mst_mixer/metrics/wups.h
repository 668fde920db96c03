// WUPS (Malinowski and Fritz 2014), as NExT-OE's scorer applies it.

#ifndef QUINTET_EXPERIMENTS_MST_MIXER_METRICS_WUPS_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_METRICS_WUPS_H_

#include <string>
#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "experiments/mst_mixer/metrics/wordnet.h"

namespace quintet::mst_mixer {

// An answer's base forms, less the stop words. NExT-OE tags each word's part
// of speech first; here a word is a verb if that changes it, and else a noun.
Words ContentLemmas(std::string_view text, const WordNet& wordnet,
                    const absl::flat_hash_set<std::string>& stop_words);

using WordSimilarity =
    absl::FunctionRef<double(const std::string&, const std::string&)>;

// From 0 to 1, against the best reference. Yes-or-no (DB) and counting (DC)
// questions need the same words. Similarities under `threshold` count a tenth.
double Wups(const Attempt& attempt, std::string_view type, double threshold,
            WordSimilarity similarity);

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_METRICS_WUPS_H_
