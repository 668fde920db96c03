#include "experiments/mst_mixer/answering.h"

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "data/formats/csv.h"
#include "lib/gpu/gpu.h"
#include "lib/loggers/console.h"

namespace quintet::mst_mixer {
namespace {

// A status line on a terminal, and elsewhere a line now and then.
class Pace {
 public:
  explicit Pace(int64_t total) : total_(total) {}

  void Show(int64_t done) {
    const absl::Time now = absl::Now();
    const absl::Duration left = (now - started_) * (total_ - done) / done;
    const std::string line = absl::StrFormat(
        "Answered %d of %d questions, %s left", done, total_,
        absl::FormatDuration(absl::Ceil(left, absl::Seconds(1))));
    if (ConsoleIsTerminal()) {
      SetStatusLine(done < total_ ? line : "");
    } else if (now - shown_ > absl::Seconds(30)) {
      LOG(INFO) << line;
      shown_ = now;
    }
  }

 private:
  int64_t total_;
  absl::Time started_ = absl::Now(), shown_ = started_;
};

}  // namespace

Batch ForModel(Batch batch, const MstMixer& model) {
  for (auto& [name, tensor] : batch.tensors)
    tensor = gpu::Upload({tensor}, model.device())[0];
  return batch;
}

std::vector<Search> SearchAnswers(const MstMixer& model, const Batch& batch,
                                  const GenerateConfig& config) {
  Noise noise(batch.tensors.at("keys"));
  return BeamSearch(model, model.Encode(batch, noise).states, SetsOf(batch),
                    config);
}

absl::StatusOr<std::vector<std::string>> Answerer::AnswerAll(
    const QuestionSet& questions, Communicator& ranks,
    bool shows_progress) const {
  const int64_t share = config.batch_size();
  const int64_t round = share * ranks.world().size;
  const int64_t slots = config.max_generation_length();
  Pace pace(questions.size());
  std::vector<std::string> answers;
  for (int64_t start = 0; start < questions.size(); start += round) {
    // Each answer's length, then its tokens. A sum joins the ranks' rows.
    std::vector<double> table(round * slots);
    int64_t index = start + share * ranks.world().rank;
    const int64_t count = std::min(share, questions.size() - index);
    const absl::StatusOr<Batch> batch =
        count > 0 ? questions.LoadApart(index, count, seed) : Batch();
    RETURN_IF_ERROR(ranks.Agree(batch.status()));
    if (count > 0) {
      for (const Search& search :
           SearchAnswers(model, ForModel(*batch, model), config)) {
        double* row = &table[(index++ - start) * slots];
        row[0] = static_cast<double>(search.answer.size());
        std::ranges::copy(search.answer, row + 1);
      }
    }
    ranks.Sum(table);
    for (int64_t i = 0; i < round && start + i < questions.size(); ++i) {
      const double* row = &table[i * slots];
      answers.push_back(
          tokenizer.Decode(Tokens(row + 1, row + 1 + std::lround(row[0]))));
    }
    if (shows_progress) pace.Show(std::ssize(answers));
  }
  return answers;
}

Corpus OneQuestion(const PredictConfig& config, bool is_table) {
  Dialog dialog = {.video = config.video(), .name = config.video()};
  nlohmann::json source = {{"image_id", config.video()}};
  if (!config.caption().empty()) {
    dialog.caption = {config.caption()};
    source["caption"] = config.caption();
  }
  const auto add = [&](const std::string& question,
                       const std::vector<std::string>& answers) {
    dialog.turns.push_back(
        {absl::StrCat(dialog.turns.size()), question, answers});
    source["dialog"].push_back({{"question", question},
                                {"answer", answers.empty() ? "" : answers[0]}});
  };
  for (int i = 0; i < config.history_size(); i += 2)
    add(config.history(i), {config.history(i + 1)});
  add(config.question(), {});
  return {.is_table = is_table,
          .source = nlohmann::json::array({source}),
          .dialogs = {dialog},
          .questions = {{0, dialog.turns.size() - 1}}};
}

absl::Status WriteAnswers(const Corpus& corpus,
                          std::span<const std::string> answers,
                          const Path& out) {
  const Path results = out / "results.json", readable = out / "answers.csv";
  std::error_code ignored;
  for (const Path& file : {results, readable}) {
    if (std::filesystem::equivalent(file, corpus.file, ignored))
      return BadInput(file.string(), " is the input; give another --out");
  }
  std::string csv = "id,question,answer,reference\n";
  for (size_t i = 0; i < answers.size(); ++i) {
    const Turn& turn = corpus.turn(i);
    absl::StrAppend(&csv, CsvCell(corpus.Id(i)), ",", CsvCell(turn.question),
                    ",", CsvCell(answers[i]), ",",
                    CsvCell(turn.answers.empty() ? "" : turn.answers[0]), "\n");
  }
  RETURN_IF_ERROR(WriteFile(results, ResultText(corpus, answers)));
  return WriteFile(readable, csv);
}

}  // namespace quintet::mst_mixer
