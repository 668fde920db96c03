// PCRE2 patterns over UTF-8, with Unicode's character classes.

#ifndef QUINTET_EXPERIMENTS_MST_MIXER_TEXT_REGEX_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_TEXT_REGEX_H_

#include <memory>
#include <string>
#include <string_view>

struct pcre2_real_code_8;

namespace quintet::mst_mixer {

// Several threads may use one at once. Bytes that are not UTF-8 match nothing.
class Regex {
 public:
  // Patterns are the program's own, so a bad one throws.
  explicit Regex(std::string_view pattern);

  // A match at the very start of `text`. Both lengths are 0 if there is none.
  struct Prefix {
    size_t length = 0;
    size_t token_length = 0;  // To the end of group 1, if it took part.
  };
  Prefix MatchPrefix(std::string_view text) const;

  // Every match becomes `replacement`, in which $1 is group 1.
  std::string Replace(std::string_view text,
                      std::string_view replacement) const;

 private:
  std::shared_ptr<pcre2_real_code_8> anchored_, searching_;
};

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_TEXT_REGEX_H_
