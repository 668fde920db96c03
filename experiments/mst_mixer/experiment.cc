#include "experiments/mst_mixer/experiment.h"

#include "experiments/mst_mixer/answering.h"
#include "experiments/mst_mixer/data/demo.h"
#include "experiments/mst_mixer/data/hub.h"
#include "experiments/mst_mixer/data/splits.h"
#include "experiments/mst_mixer/model/pretrained.h"
#include "experiments/mst_mixer/pictures.h"
#include "experiments/mst_mixer/scoring.h"
#include "lib/loggers/console.h"

namespace quintet::mst_mixer {
namespace {

// Checkpoints hold both, as assets of these names.
constexpr std::array kTokenizerFiles = {"vocab.json", "merges.txt"};

const MstMixerConfig& Typed(const Config& config) {
  return google::protobuf::DownCastMessage<MstMixerConfig>(config);
}

absl::Status Check(const Config& untyped) {
  const MstMixerConfig& config = Typed(untyped);
  const ModelConfig& model = config.model();
  const bool gat = model.gnn_type() == ModelConfig::GAT;
  for (const auto& [name, heads] :
       {std::pair("encoder_attention_heads", model.encoder_attention_heads()),
        {"decoder_attention_heads", model.decoder_attention_heads()},
        {"num_local_gnn_heads",
         gat && model.local_gnn_concat() ? model.num_local_gnn_heads() : 1},
        {"num_global_gnn_heads", gat && model.global_gnn_concat()
                                     ? model.num_global_gnn_heads()
                                     : 1}}) {
    if (model.d_model() % heads == 0) continue;
    return BadInput("model.", name, ": expected a divisor of model.d_model (",
                    model.d_model(), "), found ", heads);
  }
  const std::string& split = config.data().split();
  if (split != "train" && split != "val" && split != "test")
    return BadInput("data.split: expected train, val or test, found '", split,
                    "'");
  if (config.data().dstc() == 9)
    return BadInput("data.dstc: expected 7, 8 or 10, found 9");
  const GenerateConfig& generate = config.generate();
  if (generate.min_generation_length() >= generate.max_generation_length() ||
      generate.max_generation_length() > model.max_position_embeddings()) {
    return BadInput("generate.max_generation_length: expected ",
                    generate.min_generation_length() + 1, " to ",
                    model.max_position_embeddings(), ", found ",
                    generate.max_generation_length());
  }
  if (generate.beam_depth() > model.vocab_size() - 2)
    return BadInput("generate.beam_depth: it is wider than the vocabulary");
  const PredictConfig& predict = config.predict();
  if (predict.history_size() % 2 != 0)
    return BadInput("predict.history: expected an answer after each question");
  if (predict.question().empty() &&
      !(predict.video().empty() && predict.caption().empty() &&
        predict.history().empty()))
    return BadInput("predict.video, caption and history need predict.question");
  return absl::OkStatus();
}

absl::StatusOr<DataConfig> WithDemoPath(DataConfig data) {
  if (data.path().empty() && data.generated()) {
    ASSIGN_OR_RETURN(const Path folder, DemoFolder());
    data.set_path(folder.string());
  }
  return data;
}

absl::Status ReadTokenizerFiles(const std::string& source, Assets& assets) {
  for (const char* name : kTokenizerFiles) {
    ASSIGN_OR_RETURN(const Path file, ModelFile(source, {name}));
    ASSIGN_OR_RETURN(assets[name], ReadText(file));
  }
  return absl::OkStatus();
}

class MstMixerExperiment : public Experiment {
 public:
  MstMixerExperiment(MstMixerConfig config, Assets assets)
      : config_(std::move(config)),
        model_(std::make_shared<MstMixer>(config_.model())),
        assets_(std::move(assets)) {}

  torch::nn::Module& model() override { return *model_; }
  Assets assets() const override { return assets_; }

  absl::Status LoadPretrained() override {
    if (config_.model().bart().empty()) return absl::OkStatus();
    return InContext("model.bart", LoadBart(config_.model().bart(), *model_));
  }

  absl::StatusOr<std::unique_ptr<Dataset>> OpenTrainingData() override {
    return OpenAnswered("train", /*training=*/true);
  }

  absl::StatusOr<std::unique_ptr<Dataset>> OpenEvaluationData(
      const std::string& split) override {
    return OpenAnswered(split, /*training=*/false);
  }

  std::vector<Term> Terms(const Progress& /*progress*/) const override {
    return {{"gen_loss", config_.loss().gen_coeff(), "tokens"},
            {"elbo_loss_global", config_.loss().elbo_global_coeff()},
            {"elbo_loss_local", config_.loss().elbo_local_coeff()}};
  }

  at::Tensor Forward(const Batch& batch, Noise& noise,
                     const Progress& /*progress*/) override {
    return model_->Teach(batch, noise).losses;
  }

  bool UsesBatchStatistics() const override {
    return config_.data().sizes_follow_batch() || model_->buffers().size() > 1;
  }

  absl::StatusOr<std::vector<Picture>> Draw(const Dataset& data) override {
    return DrawPictures(MakeAnswerer(), dynamic_cast<const QuestionSet&>(data));
  }

  absl::StatusOr<Scores> Score(const Dataset& data,
                               const std::optional<Path>& out) override {
    if (!out && !config_.eval().during_training()) return Scores();
    const auto& questions = dynamic_cast<const QuestionSet&>(data);
    // Before the search, which may take hours.
    ASSIGN_OR_RETURN(const Scorer scorer,
                     Scorer::Create(config_.eval(), questions.corpus()));
    Communicator alone;
    ASSIGN_OR_RETURN(
        const std::vector<std::string> answers,
        MakeAnswerer().AnswerAll(questions, alone, out.has_value()));
    if (out) RETURN_IF_ERROR(WriteAnswers(questions.corpus(), answers, *out));
    return scorer.Score(answers);
  }

  absl::Status Predict(const Path& input, const Path& out) override {
    Communicator alone;
    return Predict(input, out, alone);
  }

  absl::Status Predict(const Path& input, const Path& out,
                       Communicator& ranks) {
    const auto questions = OpenAsked(input);
    RETURN_IF_ERROR(ranks.Agree(questions.status()));
    const bool just_one = !config_.predict().question().empty();
    ASSIGN_OR_RETURN(const std::vector<std::string> answers,
                     MakeAnswerer().AnswerAll(**questions, ranks, !just_one));
    if (just_one) LOG(INFO) << answers[0];
    return ranks.Agree(ranks.world().rank == 0
                           ? WriteAnswers((*questions)->corpus(), answers, out)
                           : absl::OkStatus());
  }

 private:
  bool ReadsTables() const {
    return config_.model().task() == ModelConfig::NEXTQA;
  }

  Answerer MakeAnswerer() const {
    return {*model_, *tokenizer_, config_.generate(), config_.trainer().seed()};
  }

  absl::Status LoadTokenizer(const DataConfig& data) {
    if (tokenizer_) return absl::OkStatus();
    const ModelConfig& model = config_.model();
    if (!assets_.contains(kTokenizerFiles[0])) {
      std::string source =
          model.tokenizer().empty() ? model.bart() : model.tokenizer();
      if (source.empty() && Exists(Path(data.path()) / kTokenizerFiles[0]))
        source = data.path();
      if (source.empty())
        return BadInput(
            "there is no vocabulary: set model.bart or model.tokenizer");
      RETURN_IF_ERROR(InContext(
          model.tokenizer().empty() ? "model.bart" : "model.tokenizer",
          ReadTokenizerFiles(source, assets_)));
    }
    ASSIGN_OR_RETURN(tokenizer_, Tokenizer::Parse(assets_[kTokenizerFiles[0]],
                                                  assets_[kTokenizerFiles[1]]));
    if (tokenizer_->size() == model.vocab_size()) return absl::OkStatus();
    return BadInput("model.vocab_size: expected ", tokenizer_->size(),
                    ", the vocabulary's size plus ", kAddedTokens, ", found ",
                    model.vocab_size());
  }

  absl::StatusOr<std::unique_ptr<QuestionSet>> Open(Corpus corpus,
                                                    const DataConfig& data,
                                                    bool training) {
    RETURN_IF_ERROR(LoadTokenizer(data));
    return QuestionSet::Create(std::move(corpus), config_.model(), data,
                               *tokenizer_, training);
  }

  absl::StatusOr<std::unique_ptr<QuestionSet>> OpenAnswered(
      const std::string& split, bool training) {
    ASSIGN_OR_RETURN(const DataConfig data, WithDemoPath(config_.data()));
    ASSIGN_OR_RETURN(Corpus corpus, ReadSplit(data, ReadsTables(), split));
    const std::string& given = config_.eval().references();
    if (split == "test" || (split != "train" && !given.empty())) {
      ASSIGN_OR_RETURN(const Corpus references,
                       given.empty()
                           ? ReadReferences(data, ReadsTables(), split)
                           : ReadCorpus(given));
      AttachReferences(references, corpus);
    }
    for (size_t i = 0; i < corpus.questions.size(); ++i) {
      if (!corpus.turn(i).answers.empty()) continue;
      return BadInput(corpus.file.string(), ": question ", corpus.Id(i),
                      " has no answer",
                      split == "test" ? "; name this test set's references in "
                                        "eval.references, or use predict"
                                      : "");
    }
    return Open(std::move(corpus), data, training);
  }

  absl::StatusOr<std::unique_ptr<QuestionSet>> OpenAsked(const Path& input) {
    ASSIGN_OR_RETURN(DataConfig data, WithDemoPath(config_.data()));
    const PredictConfig& predict = config_.predict();
    absl::StatusOr<Corpus> corpus;
    if (!predict.question().empty()) {
      if (input.empty() && predict.video().empty()) {
        return BadInput(
            "predict.question needs predict.video, or --input with a folder of "
            "one .npy file for each stream");
      }
      if (!input.empty()) data.set_features(input.string());
      corpus = OneQuestion(predict, ReadsTables());
    } else if (input.empty() || IsFolder(input)) {
      if (!input.empty()) data.set_path(input.string());
      corpus = ReadSplit(data, ReadsTables(), data.split());
    } else {
      corpus = ReadCorpus(input);
    }
    RETURN_IF_ERROR(corpus.status());
    return Open(*std::move(corpus), data, /*training=*/false);
  }

  MstMixerConfig config_;
  std::shared_ptr<MstMixer> model_;
  Assets assets_;
  std::optional<Tokenizer> tokenizer_;
};

absl::StatusOr<std::unique_ptr<Experiment>> Create(const Config& config,
                                                   const Assets& assets) {
  return std::make_unique<MstMixerExperiment>(Typed(config), assets);
}

absl::StatusOr<std::optional<Scores>> ScoreNamedFile(const Config& config,
                                                     at::Device /*device*/) {
  if (Typed(config).eval().input().empty()) return std::nullopt;
  return ScoreResultFile(Typed(config).eval(), Typed(config).data());
}

// The original saves its tokenizer beside its checkpoints.
absl::Status ImportOriginal(Checkpoint& checkpoint) {
  const Path folder = checkpoint.path.parent_path() / "bart_tokenizer";
  return IsFolder(folder) ? ReadTokenizerFiles(folder, checkpoint.assets)
                          : absl::OkStatus();
}

}  // namespace

const ExperimentDefinition& Definition() {
  static const auto* const kDefinition = new ExperimentDefinition{
      .name = "mst_mixer",
      .summary =
          "MST-MIXER: answers questions about a video, from its features.",
      .recipe_folder = "experiments/mst_mixer/configs",
      .config_type = &MstMixerConfig::default_instance(),
      .check = &Check,
      .create = &Create,
      .score_files = &ScoreNamedFile,
      .import_original = &ImportOriginal};
  return *kDefinition;
}

absl::Status PredictTogether(Experiment& experiment, const Path& input,
                             const Path& out, Communicator& ranks) {
  return dynamic_cast<MstMixerExperiment&>(experiment)
      .Predict(input, out, ranks);
}

}  // namespace quintet::mst_mixer
