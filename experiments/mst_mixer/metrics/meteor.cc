#include "experiments/mst_mixer/metrics/meteor.h"

#include <algorithm>
#include <bitset>
#include <cmath>

#include "absl/strings/str_join.h"
#include "experiments/mst_mixer/metrics/stemmer.h"
#include "experiments/mst_mixer/text/regex.h"

namespace quintet::mst_mixer {
namespace {

enum Stage : uint8_t { kExact, kStem, kSynonym, kParaphrase };
enum Side : uint8_t { kSaid, kWanted };

constexpr double kAlpha = 0.85, kBeta = 0.2, kGamma = 0.6, kDelta = 0.75;
constexpr std::array kStageWeights = {1.0, 0.6, 0.8, 0.6};
constexpr size_t kBeam = 40;

Words Normalize(const Words& words) {
  using Rewrite = std::pair<Regex, const char*>;
  static const auto* const kRewrites = new std::vector<Rewrite>{
      {Regex(R"(([^\pL\d\s.',-]))"), " $1 "},
      {Regex(R"((?<!\d),|,(?!\d))"), " , "},
      {Regex(R"(--)"), "-"},
      {Regex(R"(([\pL\d.])-([\pL\d]))"), "$1 $2"},
      {Regex(R"((?<![\pL\d])'|'(?!\pL))"), " ' "},
      {Regex(R"((\pL)'(\pL))"), "$1 '$2"},
      // An acronym loses its stops. Another word's last stop comes off it,
      // unless a word follows.
      {Regex(R"((?:(?<= )(?=\S*\.\S+\. )(?=\S*\pL)|\G(?!^))([^\s.]*)\.)"),
       "$1"},
      {Regex(R"((?<=\S)(?<! v| vs| rev)\.(?= +(?:[^\p{Ll} ]|$)))"), " ."}};
  std::string text = absl::StrCat(" ", absl::StrJoin(words, " "), " ");
  for (const auto& [pattern, replacement] : *kRewrites)
    text = pattern.Replace(text, replacement);
  Words normal = SplitWords(text);
  normal.resize(std::min(normal.size(), kMostWords));
  return normal;
}

struct Counts {
  double Score() const {
    if (matched[kSaid] == 0) return 0;
    const double precision = matched_weight[kSaid] / weight[kSaid];
    const double recall = matched_weight[kWanted] / weight[kWanted];
    const double fragmentation =
        2.0 * chunks / (matched[kSaid] + matched[kWanted]);
    return (1 - kGamma * std::pow(fragmentation, kBeta)) /
           ((1 - kAlpha) / precision + kAlpha / recall);
  }

  std::array<double, 2> weight = {}, matched_weight = {};
  std::array<int, 2> matched = {};
  int chunks = 0;
};

// Finds every match between two sentences, then searches for the best set of
// them from the reference's first word on. Scores depend on Meteor's order of
// search and its tie-breaks, so those are kept.
class Aligner {
 public:
  Aligner(const Words& said, const Words& wanted, const MeteorTables& tables,
          const absl::flat_hash_map<std::string, std::string>& stems)
      : words_{&said, &wanted},
        tables_(tables),
        matches_(wanted.size()),
        coverage_{std::vector<int>(said.size()),
                  std::vector<int>(wanted.size())} {
    MatchWords(kExact, std::equal_to());
    if (said == wanted) return;
    MatchWords(kStem, [&](const std::string& a, const std::string& b) {
      return a != b && stems.at(a) == stems.at(b);
    });
    MatchWords(kSynonym, [&](const std::string& a, const std::string& b) {
      if (a == b || tables.senses.empty()) return false;
      const Words& others = tables.senses.at(b);
      return std::ranges::any_of(tables.senses.at(a), [&](const auto& sense) {
        return std::ranges::binary_search(others, sense);
      });
    });
    MatchPhrases(kWanted);
    MatchPhrases(kSaid);
  }

  Counts Align() const {
    std::vector<Partial> beam(1);
    for (const std::vector<Match>& here : matches_) {
      if (IsCertain(here)) Reserve(here[0], beam[0]);
    }
    for (int word = 0; word < std::ssize(matches_); ++word) {
      std::vector<Partial> longer;
      for (Partial& partial : beam) {
        if (word >= partial.next) Branch(word, partial, longer);
        longer.push_back(partial);
      }
      beam = Best(std::move(longer));
    }
    for (Partial& partial : beam) partial.CloseChunk();
    Counts counts = Best(std::move(beam))[0].counts;
    bool whole = counts.chunks == 1;
    for (const Side side : {kSaid, kWanted}) {
      for (const std::string& word : *words_[side])
        counts.weight[side] += Weight(word);
      whole &= counts.matched[side] == std::ssize(*words_[side]);
    }
    if (whole) counts.chunks = 0;
    return counts;
  }

 private:
  struct Match {
    Stage stage;
    std::array<int, 2> start, length;
  };
  struct Partial {
    void CloseChunk() { counts.chunks += std::exchange(chunk_end, -1) >= 0; }

    std::array<std::bitset<kMostWords>, 2> used;
    Counts counts;
    int merit = 0;  // Words matched; inexact ones count half, rounded down.
    int distance = 0;
    int next = 0;        // The first word of the reference not yet passed.
    int chunk_end = -1;  // In the hypothesis, if a chunk is open.
  };

  double Weight(const std::string& word) const {
    return tables_.function_words.contains(word) ? 1 - kDelta : kDelta;
  }

  template <class Body>
  static void ForWords(const Match& match, Body body) {
    for (const Side side : {kSaid, kWanted}) {
      for (int i = 0; i < match.length[side]; ++i)
        body(side, match.start[side] + i);
    }
  }

  void Add(const Match& match) {
    matches_[match.start[kWanted]].push_back(match);
    ForWords(match, [&](Side side, int word) { ++coverage_[side][word]; });
  }

  template <class Alike>
  void MatchWords(Stage stage, Alike alike) {
    for (int j = 0; j < std::ssize(*words_[kWanted]); ++j) {
      for (int i = 0; i < std::ssize(*words_[kSaid]); ++i) {
        if (alike((*words_[kSaid])[i], (*words_[kWanted])[j]))
          Add({stage, {i, j}, {1, 1}});
      }
    }
  }

  // Phrases of one side whose paraphrase is in the other.
  void MatchPhrases(Side side) {
    const Words& own = *words_[side];
    const Words& other = *words_[1 - side];
    for (size_t start = 0; start < own.size(); ++start) {
      std::string phrase;
      for (size_t n = 1; n <= kLongestPhrase && start + n <= own.size(); ++n) {
        absl::StrAppend(&phrase, n > 1 ? " " : "", own[start + n - 1]);
        const auto known = tables_.paraphrases.find(phrase);
        if (known == tables_.paraphrases.end()) continue;
        for (const Words& words : known->second) {
          for (int at = 0; at + words.size() <= other.size(); ++at) {
            if (!std::equal(words.begin(), words.end(), other.begin() + at))
              continue;
            Match match = {kParaphrase, {at, at}};
            match.length.fill(static_cast<int>(words.size()));
            match.start[side] = static_cast<int>(start);
            match.length[side] = static_cast<int>(n);
            Add(match);
          }
        }
      }
    }
  }

  // Whether these are one match, which no other contests.
  bool IsCertain(const std::vector<Match>& here) const {
    bool alone = here.size() == 1;
    if (!alone) return false;
    ForWords(here[0],
             [&](Side side, int word) { alone &= coverage_[side][word] == 1; });
    return alone;
  }

  static void Reserve(const Match& match, Partial& partial) {
    ForWords(match, [&](Side side, int word) { partial.used[side].set(word); });
  }

  void Take(const Match& match, Partial& partial) const {
    Reserve(match, partial);
    ForWords(match, [&](Side side, int word) {
      ++partial.counts.matched[side];
      partial.counts.matched_weight[side] +=
          kStageWeights[match.stage] * Weight((*words_[side])[word]);
    });
    for (const int length : match.length)
      partial.merit += match.stage == kExact ? length : length / 2;
    if (partial.chunk_end != match.start[kSaid]) partial.CloseChunk();
    partial.chunk_end = match.start[kSaid] + match.length[kSaid];
    partial.next = match.start[kWanted] + match.length[kWanted];
  }

  // Adds each way to match `word` to `longer`, and moves `partial` past it.
  void Branch(int word, Partial& partial, std::vector<Partial>& longer) const {
    const bool certain = partial.used[kWanted][word];
    for (const Match& match : matches_[word]) {
      bool free = true;
      ForWords(match,
               [&](Side side, int at) { free &= !partial.used[side][at]; });
      if (!free && !certain) continue;
      Take(match, certain ? partial : longer.emplace_back(partial));
      // Meteor charges this to the ways that follow, not to the match's own.
      partial.distance += std::abs(match.start[kSaid] - match.start[kWanted]);
    }
    if (!certain) partial.CloseChunk();
  }

  static std::vector<Partial> Best(std::vector<Partial> partials) {
    std::ranges::stable_sort(partials, {}, [](const Partial& partial) {
      return std::tuple(-partial.merit, partial.counts.chunks,
                        partial.distance);
    });
    partials.resize(std::min(partials.size(), kBeam));
    return partials;
  }

  std::array<const Words*, 2> words_;
  const MeteorTables& tables_;
  std::vector<std::vector<Match>> matches_;  // By start in the reference.
  std::array<std::vector<int>, 2> coverage_;
};

}  // namespace

std::vector<Attempt> NormalizeForMeteor(std::span<const Attempt> attempts) {
  std::vector<Attempt> normal(attempts.begin(), attempts.end());
  for (Attempt& attempt : normal) {
    attempt.hypothesis = Normalize(attempt.hypothesis);
    for (Words& reference : attempt.references)
      reference = Normalize(reference);
  }
  return normal;
}

CorpusScore Meteor(std::span<const Attempt> attempts,
                   const MeteorTables& tables) {
  absl::flat_hash_map<std::string, std::string> stems;
  const auto add_stems = [&](const Words& words) {
    for (const std::string& word : words) {
      if (!stems.contains(word)) stems[word] = Stem(word);
    }
  };
  CorpusScore score;
  Counts pooled;
  for (const auto& [hypothesis, references] : attempts) {
    add_stems(hypothesis);
    std::vector<Counts> options;
    for (const Words& reference : references) {
      add_stems(reference);
      options.push_back(Aligner(hypothesis, reference, tables, stems).Align());
    }
    const Counts& best = *std::ranges::max_element(options, {}, &Counts::Score);
    score.each.push_back(best.Score());
    pooled.chunks += best.chunks;
    for (const Side side : {kSaid, kWanted}) {
      pooled.weight[side] += best.weight[side];
      pooled.matched_weight[side] += best.matched_weight[side];
      pooled.matched[side] += best.matched[side];
    }
  }
  score.all = pooled.Score();
  return score;
}

}  // namespace quintet::mst_mixer
