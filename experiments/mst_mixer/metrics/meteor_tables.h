// What METEOR knows of English, cut down to the sentences being scored.

#ifndef QUINTET_EXPERIMENTS_MST_MIXER_METRICS_METEOR_TABLES_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_METRICS_METEOR_TABLES_H_

#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "data/files.h"
#include "experiments/mst_mixer/metrics/wordnet.h"

namespace quintet::mst_mixer {

constexpr size_t kLongestPhrase = 7;

struct MeteorTables {
  // From Meteor 1.5's meteor-1.5.jar and data/paraphrase-en.gz. Nothing in them
  // is run.
  static absl::StatusOr<MeteorTables> Read(const Path& folder,
                                           std::span<const Attempt> attempts);

  // A few function words, WordNet's synonyms if it is given, and no
  // paraphrases.
  static MeteorTables Approximate(const WordNet* wordnet,
                                  std::span<const Attempt> attempts);

  absl::flat_hash_set<std::string> function_words;
  // Each word's senses and those of its base forms, sorted.
  absl::flat_hash_map<std::string, Words> senses;
  // By phrase, with its words joined by spaces.
  absl::flat_hash_map<std::string, std::vector<Words>> paraphrases;
};

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_METRICS_METEOR_TABLES_H_
