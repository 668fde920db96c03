#include "experiments/mst_mixer/scoring.h"

#include <numeric>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "experiments/mst_mixer/data/splits.h"
#include "experiments/mst_mixer/metrics/meteor.h"
#include "experiments/mst_mixer/metrics/overlap.h"
#include "experiments/mst_mixer/metrics/ptb.h"
#include "lib/loggers/console.h"

namespace quintet::mst_mixer {
namespace {

void Add(const std::string& name, const CorpusScore& score, Scores& scores) {
  scores.metrics.emplace_back(name, score.all);
  scores.per_sample.emplace_back(name, score.each);
}

absl::StatusOr<Corpus> IfAnswered(absl::StatusOr<Corpus> references,
                                  const Results& results) {
  RETURN_IF_ERROR(references.status());
  for (size_t i = 0; i < references->questions.size(); ++i) {
    if (results.Find(*references, i) != nullptr) return references;
  }
  return BadInput("the result file answers none of the questions in ",
                  references->file.string(), ", such as ", references->Id(0),
                  "; check data.dstc, or give eval.references");
}

// Splits share no videos, so the results show which one they answer.
absl::StatusOr<Corpus> FindReferences(const EvalConfig& config,
                                      const DataConfig& data,
                                      const Results& results) {
  if (!config.references().empty())
    return IfAnswered(ReadCorpus(config.references()), results);
  if (data.path().empty()) {
    return BadInput(
        "a result file needs its references: give their file as "
        "eval.references, or the data set's folder as data.path");
  }
  absl::Status first_failure;
  for (const char* split : {"test", "val", "train"}) {
    absl::StatusOr<Corpus> references =
        IfAnswered(ReadReferences(data, results.is_table, split), results);
    if (references.ok()) return references;
    first_failure.Update(references.status());
  }
  return first_failure;
}

}  // namespace

Words AnswerWords(std::string_view answer, bool drops_single_characters) {
  Words words = SplitWords(answer);
  std::erase_if(words, [&](const std::string& word) {
    const auto starts_character = [](char byte) {
      return (byte & 0xC0) != 0x80;
    };
    return drops_single_characters
               ? std::ranges::count_if(word, starts_character) == 1
               : word == "." || word == ",";
  });
  return PtbWords(absl::StrJoin(words, " "));
}

Metrics WupsByType(std::span<const std::string> types,
                   std::span<const double> scores) {
  std::map<std::string, std::pair<double, double>> sums;
  for (size_t i = 0; i < types.size(); ++i) {
    const std::string type = absl::AsciiStrToLower(types[i]);
    if (type.empty()) continue;
    for (const std::string& group :
         {type.substr(0, 1), type == "tn" || type == "tp" ? "tpn" : type}) {
      sums[group].first += scores[i];
      ++sums[group].second;
    }
  }
  Metrics means;
  for (const auto& [group, sum] : sums)
    means.emplace_back("wups_" + group, sum.first / sum.second);
  return means;
}

absl::StatusOr<Scorer> Scorer::Create(const EvalConfig& config,
                                      const Corpus& references) {
  Scorer scorer;
  scorer.config_ = config;
  scorer.references_ = &references;
  scorer.drops_single_characters_ =
      config.word_filter() == EvalConfig::OFFICIAL
          ? absl::StartsWithIgnoreCase(references.file.filename().string(),
                                       "test_set4DSTC7")
          : config.word_filter() == EvalConfig::ONE_CHARACTER;
  if (!config.meteor().empty() && !references.is_table) {
    for (const char* name : {"meteor-1.5.jar", "data/paraphrase-en.gz"}) {
      if (!Exists(Path(config.meteor()) / name))
        return BadInput("eval.meteor: there is no ", name, " in ",
                        config.meteor());
    }
    return scorer;
  }
  if (const std::optional<Path> folder = config.wordnet().empty()
                                             ? WordNet::FindInstalled()
                                             : config.wordnet()) {
    ASSIGN_OR_RETURN(scorer.wordnet_,
                     InContext("eval.wordnet", WordNet::Open(*folder)));
  }
  if (!references.is_table) return scorer;
  if (!scorer.wordnet_) {
    return BadInput(
        "WUPS needs WordNet 3.0: install the package wordnet-base, or name the "
        "folder of its index.noun in eval.wordnet");
  }
  const Path list = config.stop_words().empty()
                        ? references.file.parent_path() / "stopwords.txt"
                        : Path(config.stop_words());
  ASSIGN_OR_RETURN(const std::string text,
                   InContext("eval.stop_words (WUPS needs the stopwords.txt of "
                             "github.com/doc-doc/NExT-OE)",
                             ReadText(list)));
  for (const std::string& word : SplitWords(text))
    scorer.stop_words_.insert(word);
  return scorer;
}

absl::StatusOr<Scores> Scorer::Score(
    std::span<const std::string> answers) const {
  const bool is_table = references_->is_table;
  const auto lemmas = [&](const std::string& text) {
    return ContentLemmas(text, *wordnet_, stop_words_);
  };
  std::vector<Attempt> attempts;
  for (size_t i = 0; i < answers.size(); ++i) {
    Attempt& attempt = attempts.emplace_back(
        is_table ? lemmas(answers[i])
                 : AnswerWords(answers[i], drops_single_characters_));
    size_t longest = attempt.hypothesis.size();
    for (const std::string& text : references_->turn(i).answers) {
      attempt.references.push_back(is_table ? lemmas(text) : PtbWords(text));
      longest = std::max(longest, attempt.references.back().size());
    }
    if (attempt.references.empty()) {
      return BadInput(references_->file.string(), " has no answer to ",
                      references_->Id(i),
                      "; name the file of references in eval.references");
    }
    if (longest > kMostWords) {
      return BadInput("question ", references_->Id(i),
                      ": expected answers of up to ", kMostWords,
                      " words, found ", longest);
    }
  }
  Scores scores = {.protocol = {{"references", references_->file.string()}}};
  if (is_table) {
    ScoreWups(attempts, scores);
  } else {
    RETURN_IF_ERROR(ScoreOverlap(attempts, scores));
  }
  return scores;
}

absl::Status Scorer::ScoreOverlap(std::span<const Attempt> attempts,
                                  Scores& scores) const {
  for (int order = 1; const CorpusScore& score : Bleu(attempts))
    Add(absl::StrCat("bleu_", order++), score, scores);
  const std::vector<Attempt> normal = NormalizeForMeteor(attempts);
  if (config_.meteor().empty()) {
    Add("meteor_approximate",
        Meteor(normal, MeteorTables::Approximate(
                           wordnet_ ? &*wordnet_ : nullptr, normal)),
        scores);
    scores.protocol["meteor"] = absl::StrCat(
        "approximate, with no paraphrases", wordnet_ ? "" : " or synonyms",
        "; for published figures, give Meteor 1.5's folder as eval.meteor");
  } else {
    ASSIGN_OR_RETURN(const MeteorTables tables,
                     MeteorTables::Read(config_.meteor(), normal));
    Add("meteor", Meteor(normal, tables), scores);
    scores.protocol["meteor"] = "with the tables of Meteor 1.5";
  }
  Add("rouge_l", RougeL(attempts), scores);
  Add("cider", CiderD(attempts), scores);
  scores.protocol["word_filter"] =
      drops_single_characters_
          ? "answers lose every one-character word, as in DSTC7's scorer; "
            "eval.word_filter=PUNCTUATION keeps them"
          : "punctuation only";
  return absl::OkStatus();
}

void Scorer::ScoreWups(std::span<const Attempt> attempts,
                       Scores& scores) const {
  absl::flat_hash_map<std::pair<std::string, std::string>, double> known;
  const auto similarity = [&](const std::string& a, const std::string& b) {
    const auto [entry, is_new] = known.try_emplace({a, b});
    if (is_new) entry->second = wordnet_->Similarity(a, b);
    return entry->second;
  };
  std::vector<std::string> types;
  for (size_t i = 0; i < attempts.size(); ++i)
    types.push_back(references_->turn(i).type);
  for (const auto& [name, threshold] :
       {std::pair("wups", 0.0), {"wups_0.9", 0.9}}) {
    CorpusScore score;
    for (size_t i = 0; i < attempts.size(); ++i) {
      score.each.push_back(100 *
                           Wups(attempts[i], types[i], threshold, similarity));
      score.all += score.each.back() / static_cast<double>(attempts.size());
    }
    Add(name, score, scores);
  }
  std::ranges::copy(WupsByType(types, scores.per_sample[0].second),
                    std::back_inserter(scores.metrics));
  scores.protocol["wups"] = "in percent; base forms are found without a tagger";
}

absl::StatusOr<Scores> ScoreResultFile(const EvalConfig& config,
                                       const DataConfig& data) {
  ASSIGN_OR_RETURN(const Results results,
                   ParseFile(config.input(), ParseResults));
  ASSIGN_OR_RETURN(const Corpus references,
                   FindReferences(config, data, results));
  std::vector<std::string> answers, missing;
  for (size_t i = 0; i < references.questions.size(); ++i) {
    const std::string* answer = results.Find(references, i);
    answers.push_back(answer == nullptr ? "" : *answer);
    if (answer == nullptr) missing.push_back(references.Id(i));
  }
  ASSIGN_OR_RETURN(const Scorer scorer, Scorer::Create(config, references));
  ASSIGN_OR_RETURN(Scores scores, scorer.Score(answers));
  scores.metrics.insert(scores.metrics.end(), {{"questions", answers.size()},
                                               {"missing", missing.size()}});
  scores.protocol["results"] = config.input();
  if (!missing.empty()) {
    const size_t count = missing.size();
    missing.resize(std::min<size_t>(count, 20));
    scores.protocol["missing"] =
        absl::StrJoin(missing, ", ") + (count > missing.size() ? ", ..." : "");
    LOG(WARNING) << count << " of " << answers.size()
                 << " answers are missing, and count as empty";
  }
  return scores;
}

}  // namespace quintet::mst_mixer
