#include "experiments/mst_mixer/data/corpus.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "data/formats/csv.h"

namespace quintet::mst_mixer {
namespace {

using nlohmann::json;

constexpr std::string_view kUndisclosed = "__UNDISCLOSED__";

const json& Member(const json& object, const char* key) {
  static const auto* const kNull = new json;
  return object.is_object() && object.contains(key) ? object[key] : *kNull;
}

// Ids and short answers may be saved as numbers.
absl::StatusOr<std::string> Text(const json& value, std::string_view what) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number()) return value.dump();
  return BadInput("expected text as ", what, ", found ",
                  value.is_null() ? "none" : value.type_name());
}

absl::StatusOr<Turn> ParseTurn(const json& source, size_t number) {
  Turn turn = {.label = absl::StrCat(number)};
  if (const json& question = Member(source, "question"); !question.is_null()) {
    ASSIGN_OR_RETURN(turn.question, Text(question, "\"question\""));
  }
  const json& answers = Member(source, "answer");
  // A lone value iterates as a list of one, and null as a list of none.
  for (const json& answer : answers) {
    ASSIGN_OR_RETURN(std::string text, Text(answer, "\"answer\""));
    if (text != kUndisclosed) turn.answers.push_back(std::move(text));
  }
  turn.for_test = turn.answers.empty() || answers.is_array();
  return turn;
}

absl::StatusOr<Dialog> ParseDialog(const json& source) {
  Dialog dialog;
  ASSIGN_OR_RETURN(dialog.video,
                   Text(Member(source, "image_id"), "\"image_id\""));
  for (const char* key : {"caption", "summary"}) {
    if (Member(source, key).is_null()) continue;
    ASSIGN_OR_RETURN(dialog.caption.emplace_back(), Text(source[key], key));
  }
  const json& turns = Member(source, "dialog");
  if (!turns.is_array() || turns.empty() ||
      !std::ranges::all_of(turns, &json::is_object))
    return BadInput("expected \"dialog\", a list of questions and answers");
  for (const json& turn : turns) {
    const size_t number = dialog.turns.size();
    ASSIGN_OR_RETURN(dialog.turns.emplace_back(),
                     InContext(absl::StrCat("dialog[", number, "]"),
                               ParseTurn(turn, number)));
  }
  return dialog;
}

// Images are named VIDEO_TURN.
absl::Status ParseCocoReferences(const json& source, Corpus& corpus) {
  std::map<json, size_t> dialog_of;
  for (const json& image : Member(source, "images")) {
    ASSIGN_OR_RETURN(const std::string name,
                     Text(Member(image, "name"), "an image's \"name\""));
    const size_t split = name.rfind('_');
    if (split == std::string::npos)
      return BadInput("expected an image name like VC5RZ_0, found ", name);
    dialog_of[Member(image, "id")] = corpus.dialogs.size();
    corpus.dialogs.push_back({.video = name.substr(0, split),
                              .turns = {{.label = name.substr(split + 1)}}});
  }
  for (const json& annotation : Member(source, "annotations")) {
    const auto dialog = dialog_of.find(Member(annotation, "image_id"));
    if (dialog == dialog_of.end())
      return BadInput("an annotation's \"image_id\" is no image's \"id\"");
    ASSIGN_OR_RETURN(
        corpus.dialogs[dialog->second].turns[0].answers.emplace_back(),
        Text(Member(annotation, "caption"), "an annotation's \"caption\""));
  }
  return absl::OkStatus();
}

absl::StatusOr<Corpus> DialogsOf(json source) {
  Corpus corpus;
  if (Member(source, "dialogs").is_array()) {
    corpus.source = std::move(source["dialogs"]);
    for (const json& dialog : corpus.source) {
      const std::string place =
          absl::StrCat("dialogs[", corpus.dialogs.size(), "]");
      ASSIGN_OR_RETURN(corpus.dialogs.emplace_back(),
                       InContext(place, ParseDialog(dialog)));
    }
  } else {
    RETURN_IF_ERROR(ParseCocoReferences(source, corpus));
  }
  if (corpus.dialogs.empty())
    return BadInput("expected a list of \"dialogs\", found none");
  std::map<std::string, int> seen;
  for (Dialog& dialog : corpus.dialogs) {
    const int count = ++seen[dialog.video];
    dialog.name =
        count == 1 ? dialog.video : absl::StrCat(dialog.video, "#", count);
  }
  corpus.Ask(/*every_turn=*/false);
  return corpus;
}

}  // namespace

void Corpus::Ask(bool every_turn) {
  every_turn |= std::ranges::none_of(dialogs, [](const Dialog& dialog) {
    return std::ranges::any_of(dialog.turns, &Turn::for_test);
  });
  questions.clear();
  for (size_t dialog = 0; dialog < dialogs.size(); ++dialog) {
    for (size_t turn = 0; turn < dialogs[dialog].turns.size(); ++turn) {
      if (every_turn || dialogs[dialog].turns[turn].for_test)
        questions.push_back({dialog, turn});
    }
  }
}

absl::StatusOr<Corpus> ParseDialogs(std::string_view bytes) {
  ASSIGN_OR_RETURN(json source, ParseJson(bytes));
  return DialogsOf(std::move(source));
}

absl::StatusOr<Corpus> ParseQuestionTable(std::string_view bytes) {
  ASSIGN_OR_RETURN(const CsvTable table, ParseCsv(bytes));
  ASSIGN_OR_RETURN(const size_t video, table.Column("video"));
  ASSIGN_OR_RETURN(const size_t question, table.Column("question"));
  const absl::StatusOr<size_t> answer = table.Column("answer"),
                               qid = table.Column("qid"),
                               type = table.Column("type");
  Corpus corpus = {.is_table = true};
  std::map<std::string, std::set<std::string>> labels;
  for (const auto& [line, cells] : table.rows) {
    std::set<std::string>& taken = labels[cells[video]];
    Turn turn = {.label = qid.ok() ? cells[*qid] : absl::StrCat(taken.size()),
                 .question = cells[question],
                 .type = type.ok() ? absl::AsciiStrToUpper(cells[*type]) : ""};
    if (answer.ok() && !cells[*answer].empty()) turn.answers = {cells[*answer]};
    if (cells[video].empty() || turn.question.empty())
      return BadInput("line ", line, ": expected a video and a question");
    if (!taken.insert(turn.label).second) {
      return BadInput("line ", line, ": video ", cells[video],
                      " already has a qid ", turn.label);
    }
    corpus.dialogs.push_back(
        {cells[video], cells[video], {}, {std::move(turn)}});
  }
  if (corpus.dialogs.empty()) return BadInput("it has no questions");
  corpus.Ask(/*every_turn=*/true);
  return corpus;
}

absl::StatusOr<Corpus> ReadCorpus(const Path& file) {
  const bool is_table = Extension(file) == ".csv" || Extension(file) == ".tsv";
  ASSIGN_OR_RETURN(Corpus corpus, ParseFile(file, is_table ? ParseQuestionTable
                                                           : ParseDialogs));
  corpus.file = file;
  const Path more = Path(file).replace_filename(
      absl::StrCat("add_reference_answer_", file.stem().string(), ".json"));
  if (!is_table || !Exists(more)) return corpus;
  ASSIGN_OR_RETURN(const Results second, ParseFile(more, ParseResults));
  for (size_t i = 0; i < corpus.questions.size(); ++i) {
    if (const std::string* answer = second.Find(corpus, i))
      corpus.dialogs[i].turns[0].answers.push_back(*answer);
  }
  return corpus;
}

const std::string* Results::Find(const Corpus& corpus, size_t question) const {
  if (const auto found = answers.find(corpus.Id(question));
      found != answers.end())
    return &found->second;
  const Dialog& dialog = corpus.dialog(question);
  const auto lone = lone_answers.find(dialog.name);
  const bool only_the_last_is_asked =
      &corpus.turn(question) == &dialog.turns.back() &&
      (question == 0 || &corpus.dialog(question - 1) != &dialog);
  return lone != lone_answers.end() && only_the_last_is_asked ? &lone->second
                                                              : nullptr;
}

absl::StatusOr<Results> ParseResults(std::string_view bytes) {
  ASSIGN_OR_RETURN(json source, ParseJson(bytes));
  Results results = {.is_table = Member(source, "dialogs").is_null()};
  if (results.is_table) {
    if (!source.is_object() || !std::ranges::all_of(source, &json::is_object))
      return BadInput(
          R"(expected {"dialogs": [...]} or {video: {qid: answer}})");
    for (const auto& [video, answers] : source.items()) {
      for (const auto& [qid, answer] : answers.items()) {
        const std::string id = absl::StrCat(video, "_", qid);
        ASSIGN_OR_RETURN(results.answers[id], Text(answer, "answer " + id));
      }
    }
    return results;
  }
  ASSIGN_OR_RETURN(Corpus corpus, DialogsOf(std::move(source)));
  corpus.Ask(/*every_turn=*/true);
  for (size_t i = 0; i < corpus.questions.size(); ++i) {
    const std::vector<std::string>& answers = corpus.turn(i).answers;
    if (answers.empty()) continue;
    results.answers[corpus.Id(i)] = answers[0];
    if (corpus.dialog(i).turns.size() == 1)
      results.lone_answers[corpus.dialog(i).name] = answers[0];
  }
  return results;
}

std::string ResultText(const Corpus& corpus,
                       std::span<const std::string> answers) {
  json result = json::object();
  for (size_t i = 0; i < answers.size(); ++i) {
    if (corpus.is_table) {
      result[corpus.dialog(i).video][corpus.turn(i).label] = answers[i];
      continue;
    }
    const auto [dialog, turn] = corpus.questions[i];
    if (i == 0 || corpus.questions[i - 1].dialog != dialog)
      result["dialogs"].push_back(corpus.source.at(dialog));
    result["dialogs"].back()["dialog"][turn]["answer"] = answers[i];
  }
  return JsonText(result, 4) + "\n";
}

}  // namespace quintet::mst_mixer
