#include "experiments/mst_mixer/metrics/ptb.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "experiments/mst_mixer/text/regex.h"

namespace quintet::mst_mixer {
namespace {

// The longest match wins, and then the first. Where a rule has a group, that is
// the token and the rest is its context.
const std::vector<Regex>& Rules() {
  static const auto* const kRules = [] {
    auto* rules = new std::vector<Regex>;
    for (
        const char* pattern : {
            // Words that split, and clitics.
            R"((?i)(?|(can)not|(gon|wan)na|(got)ta|(lem|gim)me))",
            R"((?i)(?|('t)(?:is|was)|(y')\pL))",
            R"((?i)([a-z]*[a-mo-z])n't)",
            R"((?i)(\pL[\pL\pN]*(?:[.!?]\pL[\pL\pN]*)*)'(?:[smd]|re|ve|ll))",
            R"((?i)(n't|'(?:[smd]|re|ve|ll))(?:[^a-z]|$))",
            // Words that keep an apostrophe.
            R"((?i)'n'|'n(?!\pL)|'em|'till?|'cause|'[2-9]0s|'\d\d(?=\s|$))",
            R"((?i)\pL+[aeiouy]'[aeiou]\pL*|[lodn]'\pL{2,}|c'mon|ol'|somethin')",
            // Abbreviations keep their full stop.
            R"((?i)[a-z](?:\.[a-z])*\.)",
            R"((?i)(?:mrs?|ms|drs?|prof|st|ave|blvd|rd|mt|ft|jr|sr|vs|etc|al|inc|co|corp|ltd|dept|est|sq|ph\.d|gen|sgt|capt|lt|col|rev|gov|sen|rep|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|mon|tues?|wed|thu|thurs|fri)\.)",
            R"((?i)((?:nos?|figs?|art|pp|ca)\.)\s?\d)",
            // Words, numbers and compounds.
            R"(\pL[\pL\pM\pN]*(?:[.!?]\pL[\pL\pM\pN]*)*)",
            R"([\pL\pN][\pL\pM\pN]*(?:[-_][\pL\pN][\pL\pM\pN]*)*)",
            R"([-+]?(?:\d*(?:[.:,]\d+)+|\d+))",
            R"((?i)[a-z\d][a-z\d.,]*(?:-[a-z\d]+)+)",
            R"((?i)[a-z\d]+(?:-[a-z]+){0,2}(?:\\?/[a-z\d]+(?:-[a-z]+){0,2}){1,2})",
            R"([A-Z]+(?:[+&][A-Z]+)+)",
            // Addresses, tags and faces.
            R"((?i)https?://[^\s"<>|()]*[^\s"<>|().!?{},-])",
            R"((?i)[a-z\d][^\s"<>|()]{0,64}@(?:[^\s"<>|().]+\.)*[^\s"<>|().,;]+)",
            R"((?i)@[a-z_]\w*|#\pL+|</?[a-z][\w:.-]*>)",
            R"(([<>]?[:;=][-o*']?[()DPdpO\\{@|\[\]])(?:[^A-Za-z]|$))",
            R"([?!]+|\.{3,}|-+|_+|\*+|#+|@+|<<|>>|\S)",
        }) {
      rules->emplace_back(pattern);
    }
    return rules;
  }();
  return *kRules;
}

bool IsPunctuation(std::string_view token) {
  static const auto* const kMarks = new absl::flat_hash_set<std::string_view>{
      "'", "\"", "`", "?", "!", ",", ":", ";", "“", "”", "‘", "—", "–", "…"};
  const auto only = [&](char mark) {
    return token.find_first_not_of(mark) == std::string_view::npos;
  };
  return kMarks->contains(token) || only('.') ||
         (only('-') && token.size() < 5);
}

// Most words need no rule.
size_t PlainWordLength(std::string_view text) {
  const std::string_view word(
      text.begin(), std::ranges::find_if_not(text, absl::ascii_islower));
  const bool may_split = word == "cannot" || word.ends_with("nna") ||
                         word == "gotta" || word.ends_with("mme");
  return !may_split && (word.size() == text.size() || text[word.size()] == ' ')
             ? word.size()
             : 0;
}

}  // namespace

Words PtbWords(std::string_view text) {
  constexpr size_t kLongestToken = 256;  // Bounds the rules' backtracking.
  const std::string straight = absl::StrReplaceAll(text, {{"’", "'"}});
  Words words;
  for (std::string_view rest = straight; !rest.empty();) {
    Regex::Prefix best = {.token_length = PlainWordLength(rest)};
    if (best.token_length == 0 && rest[0] != ' ') {
      for (const Regex& rule : Rules()) {
        const Regex::Prefix match =
            rule.MatchPrefix(rest.substr(0, kLongestToken));
        if (match.length > best.length) best = match;
      }
    }
    const std::string_view token = rest.substr(0, best.token_length);
    rest.remove_prefix(std::max<size_t>(1, token.size()));
    if (token.empty() || IsPunctuation(token)) continue;
    // The scorers mean to drop brackets, but look for these in upper case.
    words.emplace_back(token.size() == 1 || token.ends_with(')') ||
                               token.ends_with('(')
                           ? absl::StrReplaceAll(token, {{"(", "-lrb-"},
                                                         {")", "-rrb-"},
                                                         {"[", "-lsb-"},
                                                         {"]", "-rsb-"},
                                                         {"{", "-lcb-"},
                                                         {"}", "-rcb-"}})
                           : token);
    absl::AsciiStrToLower(&words.back());
  }
  return words;
}

}  // namespace quintet::mst_mixer
