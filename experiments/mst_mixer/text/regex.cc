#include "experiments/mst_mixer/text/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <stdexcept>

#include "absl/strings/str_cat.h"

namespace quintet::mst_mixer {
namespace {

PCRE2_SPTR Bytes(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.begin());
}

std::shared_ptr<pcre2_code> Compile(std::string_view pattern, uint32_t more) {
  int error = 0;
  PCRE2_SIZE offset = 0;
  pcre2_code* code = pcre2_compile(Bytes(pattern), pattern.size(),
                                   PCRE2_MATCH_INVALID_UTF | PCRE2_UCP | more,
                                   &error, &offset, nullptr);
  if (code == nullptr) {
    throw std::logic_error(
        absl::StrCat("PCRE2 error ", error, " at ", offset, " of ", pattern));
  }
  pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
  return {code, &pcre2_code_free};
}

pcre2_match_data* ThreadMatchData() {
  thread_local const std::unique_ptr<pcre2_match_data,
                                     decltype(&pcre2_match_data_free)>
      data(pcre2_match_data_create(8, nullptr), &pcre2_match_data_free);
  return data.get();
}

}  // namespace

Regex::Regex(std::string_view pattern)
    : anchored_(Compile(pattern, PCRE2_ANCHORED)),
      searching_(Compile(pattern, 0)) {}

Regex::Prefix Regex::MatchPrefix(std::string_view text) const {
  const int groups = pcre2_match(anchored_.get(), Bytes(text), text.size(), 0,
                                 0, ThreadMatchData(), nullptr);
  const PCRE2_SIZE* bounds = pcre2_get_ovector_pointer(ThreadMatchData());
  if (groups <= 0 || bounds[0] != 0) return {};
  return {bounds[1], bounds[groups > 1 ? 3 : 1]};
}

std::string Regex::Replace(std::string_view text,
                           std::string_view replacement) const {
  std::string result;
  // Without room, it reports the size that it needs.
  PCRE2_SIZE size = 2 * text.size() + 1;
  int outcome = PCRE2_ERROR_NOMEMORY;
  while (outcome == PCRE2_ERROR_NOMEMORY) {
    result.resize(size);
    outcome = pcre2_substitute(
        searching_.get(), Bytes(text), text.size(), 0,
        PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_OVERFLOW_LENGTH,
        ThreadMatchData(), nullptr, Bytes(replacement), replacement.size(),
        reinterpret_cast<PCRE2_UCHAR*>(result.data()), &size);
  }
  if (outcome < 0) return std::string(text);
  result.resize(size);
  return result;
}

}  // namespace quintet::mst_mixer
