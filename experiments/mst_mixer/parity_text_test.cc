// Replays the original's tokenizer and batches, and the official scorers.

#include <torch/torch.h>

#include "absl/strings/str_join.h"
#include "data/formats/csv.h"
#include "data/formats/npy.h"
#include "data/testing/status_and_files.h"
#include "experiments/mst_mixer/metrics/meteor.h"
#include "experiments/mst_mixer/metrics/overlap.h"
#include "experiments/mst_mixer/metrics/ptb.h"
#include "experiments/mst_mixer/parity_test.h"
#include "experiments/mst_mixer/scoring.h"

namespace quintet::mst_mixer {
namespace {

std::optional<WordNet> InstalledWordNet() {
  const std::optional<Path> folder = WordNet::FindInstalled();
  if (!folder) return std::nullopt;
  return WordNet::Open(*folder).value();
}

using absl::StrCat;
using nlohmann::json;

void SaveStream(const Path& folder, const std::string& stream,
                const std::string& video, const at::Tensor& rows) {
  ASSERT_OK(MakeFolders(folder / stream));
  ASSERT_OK(
      WriteFile(folder / stream / (video + ".npy"), EncodeNpy(rows.cpu())));
}

// The original's padded tensors, from a packed batch.
void CheckBatch(ParityCase& test, const std::string& prefix, const Batch& batch,
                const ModelConfig& model) {
  const std::vector<Stream> streams = StreamsOf(model);
  const at::Tensor fields = batch.tensors.at("modalities");
  const at::Tensor ids =
      Padded(batch.tensors.at("tokens"), SetsOf(batch), kPadToken);
  const int64_t video =
      batch.tensors.at("feature_rows").numel() / batch.size() +
      std::ssize(streams);
  CheckExactly(test, prefix + "video_place_holder_ids", ids.slice(1, 0, video));
  CheckExactly(test, prefix + "input_ids", ids.slice(1, video));
  CheckExactly(test, prefix + "input_mask", ids != kPadToken);
  CheckExactly(test, prefix + "lm_labels",
               Padded(batch.tensors.at("answer_targets"),
                      SetsOf(batch, "answer_"), -100));
  CheckExactly(
      test, prefix + "vis_state_vector_idx",
      fields[kStatePosition].select(1, 0).narrow(0, 0, std::ssize(streams)));
  const at::Tensor intervals =
      at::stack({fields[kFirstCandidate] - 1,
                 fields[kFirstCandidate] + fields[kCandidateCount]},
                2);
  int64_t m = 0;
  for (const std::string& name : ModalityNames(model)) {
    if (m >= std::ssize(streams)) {
      CheckExactly(test, prefix + name + "_intervals", intervals[m]);
      CheckExactly(test, prefix + name + "_state_vector_idx",
                   fields[kStatePosition][m]);
    } else {
      CheckExactly(test, prefix + name + "_interval", intervals[m][0]);
      if (test.Has(prefix + streams[m].name)) {
        CheckExactly(test, prefix + streams[m].name,
                     batch.tensors.at(StrCat("stream", m))
                         .unflatten(0, {batch.size(), -1}));
      }
    }
    ++m;
  }
}

void ReplayAvsd(ParityCase& test, const Tokenizer& tokenizer,
                ModelConfig model) {
  const json& header = test.header();
  model.set_d_i3d_rgb(
      static_cast<int>(test.Get("input.avsd.0.i3d_rgb").size(1)));
  model.set_d_i3d_flow(
      static_cast<int>(test.Get("input.avsd.0.i3d_flow").size(1)));
  model.set_d_sam(static_cast<int>(test.Get("input.avsd.0.sam").size(1)));
  model.set_d_audio(static_cast<int>(test.Get("input.avsd.0.vggish").size(1)));
  DataConfig data;
  data.set_vis_feat_length(test.config().at("vis_feat_length"));
  std::vector<std::string> prefixes;
  std::vector<SampleDraw> samples;
  int64_t first = 0;
  for (const json& dialog : header.at("dialogs")) {
    samples.push_back(
        {first + header.at("batch_turns").at(samples.size()).get<int64_t>()});
    prefixes.push_back(StrCat("input.avsd.", prefixes.size(), "."));
    first += std::ssize(dialog.at("dialog"));
  }
  const auto open = [&](int history) {
    data.set_n_history(history);
    return OpenDialogs(test, header.at("dialogs"), prefixes, model, data,
                       tokenizer);
  };
  CheckBatch(test, "output.avsd.",
             LoadBatch(*open(test.config().at("n_history")), samples).value(),
             model);
  for (const json& layout : header.at("layouts")) {
    const auto questions = open(layout.at("n_history"));
    for (int64_t index = 0; const json& turn : layout.at("turns")) {
      const auto tensors = questions->LoadApart(index++, 1, 0)->tensors;
      EXPECT_TRUE(at::equal(
          tensors.at("tokens").slice(0, tensors.at("feature_rows").numel() + 4),
          at::tensor(turn.at("input_ids").get<Tokens>())));
      EXPECT_TRUE(at::equal(tensors.at("answer_targets"),
                            at::tensor(turn.at("lm_labels").get<Tokens>())));
    }
  }
}

void ReplayNextQa(ParityCase& test, const Tokenizer& tokenizer,
                  ModelConfig model) {
  model.set_task(ModelConfig::NEXTQA);
  const Path folder = NewFolder();
  for (const Stream& stream : StreamsOf(model))
    SaveStream(folder, stream.name, "7", at::zeros({16, stream.width}));
  std::string csv = "video,question,answer\n";
  std::vector<SampleDraw> samples;
  for (const json& row : test.header().at("nextqa")) {
    absl::StrAppend(&csv, "7,", CsvCell(row.at("question").get<std::string>()),
                    ",", CsvCell(row.at("answer").get<std::string>()), "\n");
    samples.push_back({std::ssize(samples)});
  }
  DataConfig data;
  data.set_features(folder);
  const auto questions = QuestionSet::Create(ParseQuestionTable(csv).value(),
                                             model, data, tokenizer, true)
                             .value();
  CheckBatch(test, "output.nextqa.", LoadBatch(*questions, samples).value(),
             model);
}

void CheckScore(ParityCase& test, const std::string& name,
                const CorpusScore& score) {
  test.Check(name, at::scalar_tensor(score.all, at::kDouble));
  test.Check(name + "_each", at::tensor(score.each));
}

void ReplayCaptionScores(ParityCase& test, const std::string& set) {
  std::vector<Attempt> attempts;
  for (const json& item : test.header().at(set)) {
    Attempt& attempt = attempts.emplace_back(
        AnswerWords(item.at("hypothesis").get<std::string>(), set == "dstc7"));
    EXPECT_EQ(absl::StrJoin(attempt.hypothesis, " "),
              item.at("hypothesis_tokens").get<std::string>());
    for (size_t i = 0; const json& reference : item.at("references")) {
      attempt.references.push_back(PtbWords(reference.get<std::string>()));
      EXPECT_EQ(absl::StrJoin(attempt.references.back(), " "),
                item.at("reference_tokens").at(i++).get<std::string>());
    }
  }
  const std::string prefix = "output." + set + ".";
  std::vector<double> pooled;
  std::vector<at::Tensor> each;
  for (const CorpusScore& score : Bleu(attempts)) {
    pooled.push_back(score.all);
    each.push_back(at::tensor(score.each));
  }
  test.Check(prefix + "bleu", at::tensor(pooled));
  test.Check(prefix + "bleu_each", at::stack(each));
  CheckScore(test, prefix + "rouge_l", RougeL(attempts));
  CheckScore(test, prefix + "cider", CiderD(attempts));

  attempts = NormalizeForMeteor(attempts);
  if (const char* folder = std::getenv("METEOR_TABLES")) {
    CheckScore(test, prefix + "meteor",
               Meteor(attempts, MeteorTables::Read(folder, attempts).value()));
    return;
  }
  std::cout
      << "METEOR is checked only roughly: METEOR_TABLES names no folder\n";
  const std::optional<WordNet> wordnet = InstalledWordNet();
  const MeteorTables tables =
      MeteorTables::Approximate(wordnet ? &*wordnet : nullptr, attempts);
  test.CheckMost(prefix + "meteor", at::tensor(Meteor(attempts, tables).all),
                 0.03, 0);
  test.Skip(prefix + "meteor_each");
}

void ReplayWups(ParityCase& test) {
  const std::optional<WordNet> wordnet = InstalledWordNet();
  std::map<std::pair<std::string, std::string>, double> recorded;
  for (const json& entry : test.header().at("nextqa_word_similarity")) {
    const std::string first = entry[0], second = entry[1];
    recorded[{first, second}] = entry[2];
    if (wordnet && first != second)
      EXPECT_NEAR(wordnet->Similarity(first, second), entry[2].get<double>(),
                  1e-9)
          << entry;
  }
  const auto similarity = [&](const std::string& first,
                              const std::string& second) {
    return recorded.at({first, second});
  };
  std::vector<std::string> types;
  std::vector<double> both, percent;
  for (const json& item : test.header().at("nextqa")) {
    Attempt attempt = {
        SplitWords(item.at("hypothesis_lemmas").get<std::string>())};
    for (const json& lemmas : item.at("reference_lemmas"))
      attempt.references.push_back(SplitWords(lemmas.get<std::string>()));
    types.push_back(item.at("type"));
    for (const double threshold : {0.0, 0.9})
      both.push_back(Wups(attempt, types.back(), threshold, similarity));
    percent.push_back(100 * both[both.size() - 2]);
  }
  test.Check("output.nextqa.wups_each", at::tensor(both).view({-1, 2}));
  for (const auto& [name, mean] : WupsByType(types, percent)) {
    const std::string column =
        absl::AsciiStrToUpper(name.size() == 6 ? name : name.substr(5));
    EXPECT_NEAR(
        mean,
        std::stod(
            test.header().at("nextqa_table").at(column).get<std::string>()),
        0.0051);
  }
}

}  // namespace

Tokenizer TokenizerOf(const ParityCase& test) {
  const json& source = test.header().at("tokenizer");
  const Words merges = source.at("merges");
  Tokenizer tokenizer =
      Tokenizer::Parse(source.at("vocab").dump(), absl::StrJoin(merges, "\n"))
          .value();
  for (const auto& [token, id] : source.at("added_tokens").items())
    EXPECT_EQ(tokenizer.Decode(Tokens{id.get<int64_t>()}), token);
  return tokenizer;
}

std::unique_ptr<QuestionSet> OpenDialogs(const ParityCase& test,
                                         const json& dialogs,
                                         std::span<const std::string> prefixes,
                                         const ModelConfig& model,
                                         DataConfig data,
                                         const Tokenizer& tokenizer) {
  const Path folder = NewFolder();
  for (size_t i = 0; i < prefixes.size(); ++i) {
    for (const Stream& stream : StreamsOf(model)) {
      SaveStream(folder, stream.name, dialogs[i].at("image_id"),
                 test.Get(prefixes[i] + stream.name));
    }
  }
  data.set_features(folder);
  return QuestionSet::Create(
             ParseDialogs(json{{"dialogs", dialogs}}.dump()).value(), model,
             data, tokenizer, /*training=*/false)
      .value();
}

std::vector<std::string> ModalityNames(const ModelConfig& model) {
  if (model.task() == ModelConfig::NEXTQA) return {"app", "mot", "question"};
  return {"i3d_rgb", "i3d_flow", "sam", "audio", "history", "question"};
}

at::Tensor Padded(const at::Tensor& rows, const kernels::PackedSets& sets,
                  double filler) {
  return at::pad_sequence(sets.Split(rows), /*batch_first=*/true, filler);
}

void CheckExactly(ParityCase& test, const std::string& name,
                  const at::Tensor& got) {
  test.Skip(name);
  const at::Tensor want = test.Get(name).cpu();
  EXPECT_TRUE(at::equal(got.cpu().to(want.scalar_type()), want))
      << name << " is\n"
      << got << "\nand should be\n"
      << want;
}

void ReplayText(ParityCase& test) {
  const Tokenizer tokenizer = TokenizerOf(test);
  for (const json& item : test.header().at("strings")) {
    const Tokens ids = tokenizer.Encode(item.at("text").get<std::string>());
    EXPECT_EQ(json(ids), item.at("ids")) << item.at("text");
    EXPECT_EQ(tokenizer.Decode(ids), item.at("decoded").get<std::string>());
  }
  ModelConfig model;
  model.set_vocab_size(static_cast<int>(tokenizer.size()));
  ReplayAvsd(test, tokenizer, model);
  ReplayNextQa(test, tokenizer, model);
}

void ReplayMetrics(ParityCase& test) {
  ReplayCaptionScores(test, "dstc7");
  ReplayCaptionScores(test, "dstc10");
  if (test.header().contains("nextqa")) ReplayWups(test);
}

}  // namespace quintet::mst_mixer
