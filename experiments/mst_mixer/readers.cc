#include "data/testing/readers.h"

#include "absl/strings/str_join.h"
#include "experiments/mst_mixer/data/corpus.h"
#include "experiments/mst_mixer/metrics/ptb.h"
#include "experiments/mst_mixer/metrics/wordnet.h"
#include "experiments/mst_mixer/text/tokenizer.h"

namespace quintet {
namespace mst_mixer {
namespace {

constexpr const char* kDialogs =
    R"({"dialogs": [{"image_id": "A", "caption": "a man .",
  "dialog": [{"question": "who ?", "answer": "he"}, {"question": "why ?", "answer": "__UNDISCLOSED__"}]}]})";
constexpr const char* kReferences = R"({"images": [{"name": "A_1", "id": 1}],
  "annotations": [{"image_id": 1, "caption": "x"}]})";
constexpr const char* kVocabulary =
    R"({"<s>": 0, "<pad>": 1, "</s>": 2, "<unk>": 3,
  "a": 4, "b": 5, "ab": 6, "aba": 7})";
constexpr const char* kMerges = "#version: 0.2\na b\nab a\n";

Reading Describe(absl::StatusOr<Corpus> corpus) {
  RETURN_IF_ERROR(corpus.status());
  corpus->Ask(/*every_turn=*/true);
  std::string text;
  for (size_t i = 0; i < corpus->questions.size(); ++i)
    absl::StrAppend(&text, corpus->Id(i), corpus->turn(i).question,
                    absl::StrJoin(corpus->turn(i).answers, "|"));
  return text;
}

Reading ReadResults(std::string_view bytes) {
  ASSIGN_OR_RETURN(const Results results, ParseResults(bytes));
  return absl::StrJoin(results.answers, " ", absl::PairFormatter("="));
}

Reading Tokenize(std::string_view vocabulary, std::string_view merges,
                 std::string_view text = "abab aba") {
  ASSIGN_OR_RETURN(const Tokenizer tokenizer,
                   Tokenizer::Parse(vocabulary, merges));
  const Tokens tokens = tokenizer.Encode(text);
  return absl::StrJoin(tokens, " ") + tokenizer.Decode(tokens);
}

Reading ReadWordNet(const Path& folder) {
  ASSIGN_OR_RETURN(const WordNet net, WordNet::Open(folder));
  return absl::StrCat(net.Similarity("dog", "thing"),
                      net.Lemma("dogs", WordNet::kNoun));
}

void AddWordNetReaders(std::vector<Reader>& readers) {
  std::map<std::string, std::string> files;
  for (const std::string part : {"noun", "verb", "adj", "adv"}) {
    files["index." + part] =
        "dog n 1 0 1 0 00000031\nthing n 1 0 1 0 00000000\n";
    files["data." + part] =
        "00000000 03 n 01 thing 0 000 |\n00000031 03 n 01 dog 0 001 @ 00000000 "
        "n 0000 |\n";
    files[part + ".exc"] = "geese goose\n";
  }
  // These files address each other by byte, so no editor may save them.
  AddFolderReaders(files, Reader::kBinary,
                   {"index.noun", "data.noun", "noun.exc"}, ReadWordNet,
                   readers);
}

std::vector<Reader> AllReaders() {
  using enum Reader::Kind;
  using Bytes = std::string_view;
  const auto dialogs = [](Bytes bytes) {
    return Describe(ParseDialogs(bytes));
  };
  std::vector<Reader> readers = {
      {"dialogs", kText, kDialogs, dialogs},
      {"references", kText, kReferences, dialogs},
      {"questions", kText,
       "video,question,answer,qid,type\n7,who is it,\"a man, tall\",0,CW\n",
       [](Bytes bytes) { return Describe(ParseQuestionTable(bytes)); }},
      {"dialog results", kText, kDialogs, ReadResults},
      {"table results", kText, "{\"7\":\n{\"0\": \"a man\"}}\n", ReadResults},
      {"vocab.json", kText, kVocabulary,
       [](Bytes bytes) { return Tokenize(bytes, kMerges); }},
      {"merges.txt", kText, kMerges,
       [](Bytes bytes) { return Tokenize(kVocabulary, bytes); }},
      {"a question", kBinary, "Isn't the café open?",
       [](Bytes bytes) { return Tokenize(kVocabulary, kMerges, bytes); }},
      {"an answer", kBinary, "He can't; it's $5.50 (e.g.)...",
       [](Bytes bytes) { return absl::StrJoin(PtbWords(bytes), " "); }}};
  AddWordNetReaders(readers);
  return readers;
}

}  // namespace
}  // namespace mst_mixer

std::vector<Reader> Readers() { return mst_mixer::AllReaders(); }

}  // namespace quintet
