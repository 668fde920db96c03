// BART's byte-level BPE, with MST-MIXER's added tokens.

#ifndef QUINTET_EXPERIMENTS_MST_MIXER_TEXT_TOKENIZER_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_TEXT_TOKENIZER_H_

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "data/status.h"

namespace quintet::mst_mixer {

using Tokens = std::vector<int64_t>;

constexpr int64_t kStartToken = 0;    // <s>
constexpr int64_t kPadToken = 1;      // <pad>
constexpr int64_t kEndToken = 2;      // </s>, which also starts the decoder
constexpr int64_t kUnknownToken = 3;  // <unk>

// <place_holder> and the state tokens <s0> to <s5> end the vocabulary.
constexpr int64_t kAddedTokens = 7;
constexpr int64_t PlaceHolderToken(int64_t vocabulary) {
  return vocabulary - kAddedTokens;
}
constexpr int64_t StateToken(int64_t vocabulary, int number) {
  return PlaceHolderToken(vocabulary) + 1 + number;
}

// The printable character, in UTF-8, that stands for a byte in a vocabulary.
std::string ByteSymbol(uint8_t byte);

class Tokenizer {
 public:
  // From the contents of vocab.json and merges.txt.
  static absl::StatusOr<Tokenizer> Parse(std::string_view vocabulary,
                                         std::string_view merges);

  // With the added tokens.
  int64_t size() const { return std::ssize(pieces_); }

  // Text stays text: a "</s>" in it is spelled out, and ends nothing.
  Tokens Encode(std::string_view text) const;

  // Closes up punctuation and contractions, as Hugging Face's does.
  std::string Decode(std::span<const int64_t> tokens) const;

 private:
  struct Merge {
    int rank = 0;
    int result = 0;
  };

  void EncodeWord(std::string_view word, Tokens& tokens) const;

  std::vector<std::string> pieces_;  // Each token's bytes.
  std::array<int, 256> byte_tokens_ = {};
  absl::flat_hash_map<std::pair<int, int>, Merge> merges_;
};

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_TEXT_TOKENIZER_H_
