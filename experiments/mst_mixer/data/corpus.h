// Questions and answers, in AVSD's and NExT-QA's files.

#ifndef QUINTET_EXPERIMENTS_MST_MIXER_DATA_CORPUS_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_DATA_CORPUS_H_

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "data/files.h"
#include "data/formats/json.h"

namespace quintet::mst_mixer {

struct Turn {
  std::string label;  // AVSD: its number, from 0. NExT-QA: the qid.
  std::string question;
  std::vector<std::string> answers;  // None if it is undisclosed.
  std::string type;                  // NExT-QA's kind of question.
  bool for_test = false;             // Undisclosed, or with a list of answers.
};

// A row of NExT-QA is a dialog of one turn.
struct Dialog {
  std::string video;
  std::string name;  // The video; with "#2" for its second dialog, and so on.
  std::vector<std::string> caption;  // The caption and the summary, if given.
  std::vector<Turn> turns;
};

struct Corpus {
  struct Question {
    size_t dialog = 0;
    size_t turn = 0;
  };

  const Dialog& dialog(size_t question) const {
    return dialogs[questions[question].dialog];
  }
  const Turn& turn(size_t question) const {
    return dialog(question).turns[questions[question].turn];
  }
  // As "VC5RZ_3".
  std::string Id(size_t question) const {
    return absl::StrCat(dialog(question).name, "_", turn(question).label);
  }

  // Asks every turn, or only those for a test if there are any.
  void Ask(bool every_turn);

  Path file;
  bool is_table = false;  // NExT-QA's layout.
  nlohmann::json source;  // AVSD's dialogs, as they were read.
  std::vector<Dialog> dialogs;
  std::vector<Question> questions;
};

// AVSD's dialogs, or DSTC7's and DSTC8's COCO-style references.
absl::StatusOr<Corpus> ParseDialogs(std::string_view bytes);
// NExT-QA's columns. Only video and question must be there.
absl::StatusOr<Corpus> ParseQuestionTable(std::string_view bytes);
// Either, by its extension. A table gains the second references that lie beside
// it, in add_reference_answer_NAME.json.
absl::StatusOr<Corpus> ReadCorpus(const Path& file);

// A result file: {"dialogs": [...]}, or {video: {qid: answer}}.
struct Results {
  // Null if it gives none. A dialog that was cut to one turn answers its last.
  const std::string* Find(const Corpus& corpus, size_t question) const;

  bool is_table = false;
  std::map<std::string, std::string> answers;       // By Corpus::Id().
  std::map<std::string, std::string> lone_answers;  // By Dialog::name.
};
absl::StatusOr<Results> ParseResults(std::string_view bytes);

// The result file for answers to the corpus's first questions.
std::string ResultText(const Corpus& corpus,
                       std::span<const std::string> answers);

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_DATA_CORPUS_H_
