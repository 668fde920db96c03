#include "experiments/mst_mixer/metrics/wups.h"

#include <algorithm>

#include "absl/strings/strip.h"
#include "experiments/mst_mixer/metrics/ptb.h"
#include "experiments/mst_mixer/metrics/stemmer.h"

namespace quintet::mst_mixer {
namespace {

// The product of each word's best similarity. Words with none are left out.
double Coverage(const Words& words, const Words& others, double threshold,
                WordSimilarity similarity) {
  double product = 0;
  for (const std::string& word : words) {
    double best = 0;
    for (const std::string& other : others) {
      const double value = word == other ? 1 : similarity(word, other);
      best = std::max(best, value < threshold ? value / 10 : value);
    }
    if (best > 0) product = product == 0 ? best : product * best;
  }
  return product;
}

}  // namespace

Words ContentLemmas(std::string_view text, const WordNet& wordnet,
                    const absl::flat_hash_set<std::string>& stop_words) {
  Words lemmas;
  for (const std::string& word : PtbWords(text)) {
    std::string lemma = wordnet.Lemma(word, WordNet::kVerb);
    if (lemma == word) lemma = wordnet.Lemma(word, WordNet::kNoun);
    // The scorer stems what WordNet lacks, by Porter's first rules, which take
    // off any last s. So "his" becomes "hi", and escapes the stop words.
    if (!wordnet.Knows(word)) {
      const std::string stem = Stem(
          std::string(word.size() > 2 ? absl::StripSuffix(word, "s") : word));
      if (wordnet.Knows(stem)) lemma = stem;
    }
    if (!stop_words.contains(lemma)) lemmas.push_back(std::move(lemma));
  }
  return lemmas;
}

double Wups(const Attempt& attempt, std::string_view type, double threshold,
            WordSimilarity similarity) {
  const Words& said = attempt.hypothesis;
  double best = 0;
  for (const Words& wanted : attempt.references) {
    best = std::max(
        best, type == "DB" || type == "DC"
                  ? (said == wanted ? 1.0 : 0.0)
                  : std::min(Coverage(said, wanted, threshold, similarity),
                             Coverage(wanted, said, threshold, similarity)));
  }
  return best;
}

}  // namespace quintet::mst_mixer
