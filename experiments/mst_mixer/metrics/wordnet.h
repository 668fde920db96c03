// WordNet 3.0's database files (Miller 1995), with NLTK's conventions.

#ifndef QUINTET_EXPERIMENTS_MST_MIXER_METRICS_WORDNET_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_METRICS_WORDNET_H_

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "data/files.h"
#include "experiments/mst_mixer/metrics/words.h"

namespace quintet::mst_mixer {

class WordNet {
 public:
  enum Part : uint8_t { kNoun, kVerb, kAdjective, kAdverb, kParts };
  // An inflected ending, and its base form's.
  using Ending = std::pair<std::string_view, std::string_view>;
  using Table = absl::flat_hash_map<std::string, Words>;

  // $WNSEARCHDIR, or where Debian's or NLTK's package puts the files.
  static std::optional<Path> FindInstalled();
  static absl::StatusOr<WordNet> Open(const Path& folder);

  static std::span<const Ending> Endings(Part part);

  // The shortest base form, or else the word itself.
  std::string Lemma(const std::string& word, Part part) const;

  bool Knows(const std::string& word) const {
    return FirstSense(word).has_value();
  }

  // Wu and Palmer's, between the words' first senses; 0 if they are unrelated
  // or unknown. All senses share an imaginary root if the first is a verb.
  double Similarity(const std::string& first, const std::string& second) const;

  // The senses of a base form, by their place in the part's data file.
  Words Senses(const std::string& lemma, Part part) const;
  const Table& irregular_forms(Part part) const { return irregular_[part]; }

 private:
  using Sense = std::pair<Part, int64_t>;
  struct Entry {
    std::string name;
    std::vector<Sense> parents;
  };

  Words BaseForms(const std::string& word, Part part) const;
  std::optional<Sense> FirstSense(const std::string& word) const;
  Entry Read(Sense sense) const;
  // The fewest steps up to each, from itself on.
  std::map<Sense, int> Ancestors(Sense sense) const;
  // The fewest and the most steps up to a root.
  std::pair<int, int> Depths(Sense sense) const;

  std::array<MappedFile, kParts> index_files_, data_files_;
  std::array<absl::flat_hash_map<std::string_view, std::string_view>, kParts>
      index_lines_;
  std::array<Table, kParts> irregular_;
};

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_METRICS_WORDNET_H_
