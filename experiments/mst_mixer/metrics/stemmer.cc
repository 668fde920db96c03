#include "experiments/mst_mixer/metrics/stemmer.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/strings/str_split.h"

namespace quintet::mst_mixer {
namespace {

// Tables list "from:to", or only "from" where `to` is empty.
using Rule = std::pair<std::string_view, std::string_view>;

constexpr std::string_view kIrregular =
    "skis:ski skies:sky dying:die lying:lie tying:tie idly:idl gently:gentl "
    "ugly:ugli early:earli only:onli singly:singl sky:sky news:news howe:howe "
    "atlas:atlas cosmos:cosmos bias:bias andes:andes";
constexpr std::string_view kNotInflected =
    "inning outing canning herring earring proceed exceed succeed";
constexpr std::string_view kDoubleSuffixes =
    "tional:tion enci:ence anci:ance abli:able entli:ent izer:ize ization:ize "
    "ational:ate ation:ate ator:ate alism:al aliti:al alli:al fulness:ful "
    "ousli:ous ousness:ous iveness:ive iviti:ive biliti:ble bli:ble ogi:og "
    "fulli:ful lessli:less li";
constexpr std::string_view kDerivations =
    "tional:tion ational:ate alize:al icate:ic iciti:ic ical:ic ful ness ative";
constexpr std::string_view kResidues =
    "al ance ence er ic able ible ant ement ment ent ism ate iti ous ive ize "
    "ion";

bool IsAmong(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

// A y that acts as a consonant is held as Y.
bool IsVowel(char letter) { return IsAmong(letter, "aeiouy"); }

class Stemmer {
 public:
  explicit Stemmer(std::string word) : word_(std::move(word)) {}

  std::string Run() && {
    if (const auto rule = Longest(kIrregular); rule && rule->first == word_)
      return std::string(rule->second);
    if (word_.size() < 3) return word_;
    if (word_[0] == '\'') word_.erase(0, 1);
    for (size_t i = 0; i < word_.size(); ++i) {
      if (word_[i] == 'y' && (i == 0 || IsVowel(word_[i - 1]))) word_[i] = 'Y';
    }
    region1_ = RegionAfter(0);
    for (const std::string_view prefix : {"gener", "commun", "arsen"}) {
      if (word_.starts_with(prefix)) region1_ = prefix.size();
    }
    region2_ = RegionAfter(region1_);

    StripPlural();
    if (const auto rule = Longest(kNotInflected);
        !rule || rule->first != word_) {
      StripTense();
      StripSuffixes();
    }
    std::ranges::replace(word_, 'Y', 'y');
    return word_;
  }

 private:
  std::optional<Rule> Longest(std::string_view table) const {
    std::optional<Rule> best;
    for (const std::string_view entry : absl::StrSplit(table, ' ')) {
      const Rule rule = absl::StrSplit(entry, ':');
      if (word_.ends_with(rule.first) &&
          (!best || rule.first.size() > best->first.size()))
        best = rule;
    }
    return best;
  }
  size_t Start(const Rule& rule) const {
    return word_.size() - rule.first.size();
  }
  void Apply(const Rule& rule) {
    word_.replace(Start(rule), rule.first.size(), rule.second);
  }
  bool Follows(const Rule& rule, std::string_view letters) const {
    return Start(rule) > 0 && IsAmong(word_[Start(rule) - 1], letters);
  }
  bool HasVowelBefore(size_t end) const {
    return std::ranges::any_of(word_.substr(0, end), IsVowel);
  }

  // Past the first consonant that follows a vowel.
  size_t RegionAfter(size_t start) const {
    for (size_t i = start + 1; i < word_.size(); ++i) {
      if (IsVowel(word_[i - 1]) && !IsVowel(word_[i])) return i + 1;
    }
    return word_.size();
  }

  bool ShortSyllableEndsAt(size_t end) const {
    return end >= 2 && !IsVowel(word_[end - 1]) && IsVowel(word_[end - 2]) &&
           (end == 2 ||
            (!IsVowel(word_[end - 3]) && !IsAmong(word_[end - 1], "wxY")));
  }

  void StripPlural() {
    if (const auto rule = Longest("' 's 's'")) Apply(*rule);
    const auto rule = Longest("sses:ss ied:i ies:i us:us ss:ss s");
    if (!rule) return;
    if (rule->second == "i" && Start(*rule) < 2) {
      Apply({rule->first, "ie"});
    } else if (rule->first != "s" ||
               (Start(*rule) > 0 && HasVowelBefore(Start(*rule) - 1))) {
      Apply(*rule);
    }
  }

  void StripTense() {
    const auto rule = Longest("eed:ee eedly:ee ed edly ing ingly");
    if (!rule || (rule->second.empty() ? !HasVowelBefore(Start(*rule))
                                       : Start(*rule) < region1_))
      return;
    Apply(*rule);
    if (!rule->second.empty()) return;
    if (Longest("bb dd ff gg mm nn pp rr tt")) {
      word_.pop_back();
    } else if (Longest("at bl iz") || (word_.size() == region1_ &&
                                       ShortSyllableEndsAt(word_.size()))) {
      word_ += 'e';
    }
  }

  void StripSuffixes() {
    if (word_.size() > 2 && IsAmong(word_.back(), "yY") &&
        !IsVowel(word_[word_.size() - 2]))
      word_.back() = 'i';
    if (const auto rule = Longest(kDoubleSuffixes);
        rule && Start(*rule) >= region1_ &&
        (rule->first != "ogi" || Follows(*rule, "l")) &&
        (rule->first != "li" || Follows(*rule, "cdeghkmnrt")))
      Apply(*rule);
    if (const auto rule = Longest(kDerivations);
        rule && Start(*rule) >= (rule->first == "ative" ? region2_ : region1_))
      Apply(*rule);
    if (const auto rule = Longest(kResidues);
        rule && Start(*rule) >= region2_ &&
        (rule->first != "ion" || Follows(*rule, "st")))
      Apply(*rule);
    const auto last = Longest("e l");
    if (!last) return;
    const size_t at = Start(*last);
    if (last->first == "l"
            ? at >= region2_ && Follows(*last, "l")
            : at >= region2_ || (at >= region1_ && !ShortSyllableEndsAt(at)))
      Apply(*last);
  }

  std::string word_;
  size_t region1_ = 0, region2_ = 0;
};

}  // namespace

std::string Stem(std::string word) { return Stemmer(std::move(word)).Run(); }

}  // namespace quintet::mst_mixer
