#include "experiments/mst_mixer/metrics/overlap.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "absl/container/flat_hash_map.h"

namespace quintet::mst_mixer {
namespace {

// Numbers the n-grams that it meets.
class Grams {
 public:
  using Counts = std::array<std::map<int, int>, kOrders>;

  Counts Count(const Words& words) {
    Counts counts;
    for (size_t first = 0; first < words.size(); ++first) {
      int gram = -1;
      for (size_t n = 0; n < kOrders && first + n < words.size(); ++n) {
        gram = ids_.try_emplace({gram, words[first + n]}, ids_.size())
                   .first->second;
        ++counts[n][gram];
      }
    }
    return counts;
  }

  // The most times that any one of the sentences has each.
  Counts CountMost(const std::vector<Words>& sentences) {
    Counts most;
    for (const Words& words : sentences) {
      const Counts counts = Count(words);
      for (int n = 0; n < kOrders; ++n) {
        for (const auto& [gram, count] : counts[n])
          most[n][gram] = std::max(most[n][gram], count);
      }
    }
    return most;
  }

 private:
  // By the n-gram without its last word, and that word.
  absl::flat_hash_map<std::pair<int, std::string_view>, int> ids_;
};

struct BleuCounts {
  std::array<double, kOrders> Scores() const {
    constexpr double kTiny = 1e-15, kSmall = 1e-9;
    const double ratio = (length + kTiny) / (reference_length + kSmall);
    const double brevity = ratio < 1 ? std::exp(1 - 1 / ratio) : 1;
    std::array<double, kOrders> scores;
    double product = 1;
    for (int n = 0; n < kOrders; ++n) {
      product *= (hits[n] + kTiny) / (guesses[n] + kSmall);
      scores[n] = std::pow(product, 1.0 / (n + 1)) * brevity;
    }
    return scores;
  }

  std::array<double, kOrders> hits = {}, guesses = {};
  double length = 0, reference_length = 0;
};

double CommonSubsequence(const Words& a, const Words& b) {
  std::vector<int> lengths(b.size() + 1);
  for (const std::string& word : a) {
    int diagonal = 0;
    for (size_t j = 0; j < b.size(); ++j) {
      const int longest =
          word == b[j] ? diagonal + 1 : std::max(lengths[j], lengths[j + 1]);
      diagonal = std::exchange(lengths[j + 1], longest);
    }
  }
  return lengths.back();
}

CorpusScore Mean(std::vector<double> each) {
  const double sum = std::accumulate(each.begin(), each.end(), 0.0);
  return {sum / static_cast<double>(each.size()), std::move(each)};
}

}  // namespace

std::array<CorpusScore, kOrders> Bleu(std::span<const Attempt> attempts) {
  std::array<CorpusScore, kOrders> scores;
  BleuCounts pooled;
  for (const auto& [hypothesis, references] : attempts) {
    Grams grams;
    const Grams::Counts said = grams.Count(hypothesis);
    Grams::Counts allowed = grams.CountMost(references);
    const Words& closest =
        *std::ranges::min_element(references, {}, [&](const Words& words) {
          return std::pair(std::abs(std::ssize(words) - std::ssize(hypothesis)),
                           words.size());
        });
    BleuCounts own = {.length = static_cast<double>(hypothesis.size()),
                      .reference_length = static_cast<double>(closest.size())};
    pooled.length += own.length;
    pooled.reference_length += own.reference_length;
    for (int n = 0; n < kOrders; ++n) {
      for (const auto& [gram, count] : said[n]) {
        own.hits[n] += std::min(count, allowed[n][gram]);
        own.guesses[n] += count;
      }
      pooled.hits[n] += own.hits[n];
      pooled.guesses[n] += own.guesses[n];
    }
    for (int n = 0; const double score : own.Scores())
      scores[n++].each.push_back(score);
  }
  for (int n = 0; const double score : pooled.Scores()) scores[n++].all = score;
  return scores;
}

CorpusScore RougeL(std::span<const Attempt> attempts) {
  constexpr double kBetaSquared = 1.2 * 1.2;
  std::vector<double> scores;
  for (const auto& [hypothesis, references] : attempts) {
    double precision = 0, recall = 0;
    for (const Words& reference : references) {
      if (hypothesis.empty() && reference.empty()) precision = recall = 1;
      const double common = CommonSubsequence(hypothesis, reference);
      if (common == 0) continue;
      precision =
          std::max(precision, common / static_cast<double>(hypothesis.size()));
      recall = std::max(recall, common / static_cast<double>(reference.size()));
    }
    scores.push_back(precision == 0 ? 0
                                    : (1 + kBetaSquared) * precision * recall /
                                          (recall + kBetaSquared * precision));
  }
  return Mean(std::move(scores));
}

CorpusScore CiderD(std::span<const Attempt> attempts) {
  constexpr double kSigma = 6;
  Grams grams;
  absl::flat_hash_map<int, double> frequencies;
  for (const Attempt& attempt : attempts) {
    for (const auto& counts : grams.CountMost(attempt.references)) {
      for (const auto& [gram, count] : counts) ++frequencies[gram];
    }
  }
  const auto rarity = [&](int gram) {
    return std::log(static_cast<double>(attempts.size()) /
                    std::max(1.0, frequencies[gram]));
  };
  const auto norm = [&](const std::map<int, int>& counts) {
    double squares = 0;
    for (const auto& [gram, count] : counts)
      squares += std::pow(count * rarity(gram), 2);
    return std::sqrt(squares);
  };
  const auto bigrams = [](const Words& words) {
    return std::max(0.0, static_cast<double>(words.size()) - 1);
  };

  std::vector<double> scores;
  for (const auto& [hypothesis, references] : attempts) {
    const Grams::Counts said = grams.Count(hypothesis);
    double sum = 0;
    for (const Words& reference : references) {
      const Grams::Counts wanted = grams.Count(reference);
      const double gap = (bigrams(hypothesis) - bigrams(reference)) / kSigma;
      for (int n = 0; n < kOrders; ++n) {
        double shared = 0;
        for (const auto& [gram, count] : wanted[n]) {
          if (!said[n].contains(gram)) continue;
          shared += std::min(count, said[n].at(gram)) * count *
                    std::pow(rarity(gram), 2);
        }
        if (shared == 0) continue;
        sum += shared / (norm(said[n]) * norm(wanted[n])) *
               std::exp(-gap * gap / 2);
      }
    }
    scores.push_back(10 * sum /
                     static_cast<double>(kOrders * references.size()));
  }
  return Mean(std::move(scores));
}

}  // namespace quintet::mst_mixer
