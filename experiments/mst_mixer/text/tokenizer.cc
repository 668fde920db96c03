#include "experiments/mst_mixer/text/tokenizer.h"

#include <algorithm>
#include <queue>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "data/formats/json.h"
#include "experiments/mst_mixer/text/regex.h"

namespace quintet::mst_mixer {
namespace {

using Vocabulary = absl::flat_hash_map<std::string, int>;

bool StandsForItself(int byte) {
  return (byte > 32 && byte < 127) || (byte > 160 && byte != 173);
}

absl::StatusOr<Vocabulary> ParseVocabulary(std::string_view text) {
  ASSIGN_OR_RETURN(const nlohmann::json json, ParseJson(text));
  if (!json.is_object()) return BadInput("expected a map from token to id");
  Vocabulary ids;
  std::vector<bool> taken(json.size());
  for (const auto& [token, id] : json.items()) {
    if (!id.is_number_unsigned() || id >= json.size() || taken[id]) {
      return BadInput("expected each id from 0 to ", json.size() - 1,
                      " once, found ", JsonText(id).substr(0, 50));
    }
    taken[id] = true;
    ids[token] = id;
  }
  int id = 0;
  for (const char* token : {"<s>", "<pad>", "</s>", "<unk>"}) {
    if (!ids.contains(token) || ids[token] != id++)
      return BadInput("expected BART's <s>, <pad>, </s> and <unk> as 0 to 3");
  }
  return ids;
}

// The bytes that a vocabulary's entry stands for.
std::string PieceBytes(std::string_view symbols, const Vocabulary& byte_of) {
  std::string bytes;
  while (!symbols.empty()) {
    const std::string_view symbol =
        symbols.substr(0, static_cast<uint8_t>(symbols[0]) < 128 ? 1 : 2);
    const auto byte = byte_of.find(symbol);
    if (byte == byte_of.end()) {
      bytes += symbol;
    } else {
      bytes += static_cast<char>(byte->second);
    }
    symbols.remove_prefix(symbol.size());
  }
  return bytes;
}

}  // namespace

std::string ByteSymbol(uint8_t byte) {
  int point = byte;
  if (!StandsForItself(byte)) {
    point = 256;
    for (int earlier = 0; earlier < byte; ++earlier)
      point += StandsForItself(earlier) ? 0 : 1;
  }
  if (point < 128) return {static_cast<char>(point)};
  return {static_cast<char>(0xC0 | point >> 6),
          static_cast<char>(0x80 | (point & 63))};
}

absl::StatusOr<Tokenizer> Tokenizer::Parse(std::string_view vocabulary,
                                           std::string_view merges) {
  ASSIGN_OR_RETURN(const Vocabulary ids,
                   InContext("vocab.json", ParseVocabulary(vocabulary)));
  Tokenizer tokenizer;
  Vocabulary byte_of;
  for (int byte = 0; byte < 256; ++byte) {
    const std::string symbol = ByteSymbol(byte);
    byte_of[symbol] = byte;
    tokenizer.byte_tokens_[byte] =
        ids.contains(symbol) ? ids.at(symbol) : kUnknownToken;
  }
  tokenizer.pieces_.resize(ids.size());
  for (const auto& [token, id] : ids)
    tokenizer.pieces_[id] = PieceBytes(token, byte_of);
  tokenizer.pieces_.emplace_back("<place_holder>");
  for (int state = 0; state + 1 < kAddedTokens; ++state)
    tokenizer.pieces_.push_back(absl::StrCat("<s", state, ">"));

  ASSIGN_OR_RETURN(merges, InContext("merges.txt", AsText(merges)));
  int rank = 0;
  for (const std::string_view line : absl::StrSplit(
           merges, absl::ByAnyChar("\r\n"), absl::SkipWhitespace())) {
    if (line.starts_with("#version")) continue;
    const std::vector<std::string> pair =
        absl::StrSplit(line, absl::ByAnyChar(" \t"), absl::SkipEmpty());
    if (pair.size() != 2 || !ids.contains(pair[0]) || !ids.contains(pair[1]) ||
        !ids.contains(pair[0] + pair[1])) {
      return BadInput(
          "merges.txt: expected two tokens of vocab.json that join to a third, "
          "found '",
          line.substr(0, 100), "'");
    }
    tokenizer.merges_[{ids.at(pair[0]), ids.at(pair[1])}] = {
        rank++, ids.at(pair[0] + pair[1])};
  }
  return tokenizer;
}

Tokens Tokenizer::Encode(std::string_view text) const {
  static const auto* const kWord = new Regex(
      R"('(?:[stmd]|re|ve|ll)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)");
  Tokens tokens;
  while (!text.empty()) {
    const size_t length = std::max<size_t>(1, kWord->MatchPrefix(text).length);
    EncodeWord(text.substr(0, length), tokens);
    text.remove_prefix(length);
  }
  return tokens;
}

// Merges the best-ranked pair, leftmost first, until none is left. A queue of
// pairs keeps a long word from costing its length squared.
void Tokenizer::EncodeWord(std::string_view word, Tokens& tokens) const {
  struct Symbol {
    int token, previous, next;  // A symbol that was merged away has token -1.
  };
  const auto size = static_cast<int>(word.size());
  std::vector<Symbol> symbols;
  for (int at = 0; at < size; ++at) {
    symbols.push_back(
        {byte_tokens_[static_cast<uint8_t>(word[at])], at - 1, at + 1});
  }
  const auto merge_at = [&](int at) -> const Merge* {
    if (at < 0 || symbols[at].next == size) return nullptr;
    const auto merge =
        merges_.find({symbols[at].token, symbols[symbols[at].next].token});
    return merge == merges_.end() ? nullptr : &merge->second;
  };
  using RankAndPlace = std::pair<int, int>;
  std::priority_queue<RankAndPlace, std::vector<RankAndPlace>, std::greater<>>
      queue;
  const auto offer = [&](int at) {
    if (const Merge* merge = merge_at(at)) queue.emplace(merge->rank, at);
  };
  for (int at = 0; at < size; ++at) offer(at);
  while (!queue.empty()) {
    const auto [rank, at] = queue.top();
    queue.pop();
    const Merge* merge = merge_at(at);
    if (merge == nullptr || merge->rank != rank) continue;
    Symbol& right = symbols[symbols[at].next];
    right.token = -1;
    symbols[at].token = merge->result;
    symbols[at].next = right.next;
    if (right.next < size) symbols[right.next].previous = at;
    offer(symbols[at].previous);
    offer(at);
  }
  for (int at = 0; at < size; at = symbols[at].next)
    tokens.push_back(symbols[at].token);
}

std::string Tokenizer::Decode(std::span<const int64_t> tokens) const {
  std::string text;
  for (const int64_t token : tokens) text += pieces_.at(token);
  for (const std::string_view spaced :
       {" .", " ?", " !", " ,", " ' ", " n't", " 'm", " 's", " 've", " 're"})
    absl::StrReplaceAll({{spaced, absl::StripAsciiWhitespace(spaced)}}, &text);
  // A search may stop within a character. JSON's writer mends that.
  return nlohmann::json::parse(JsonText(nlohmann::json(text)));
}

}  // namespace quintet::mst_mixer
