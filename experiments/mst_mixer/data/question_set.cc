#include "experiments/mst_mixer/data/question_set.h"

#include <ATen/ATen.h>

#include "data/random.h"
#include "lib/loggers/console.h"

namespace quintet::mst_mixer {
namespace {

std::vector<Path> FeatureRoots(const DataConfig& data, const Path& file) {
  if (!data.features().empty()) return {data.features()};
  std::vector<Path> roots;
  const Path beside =
      file.empty() ? Path() : std::filesystem::absolute(file).parent_path();
  for (const Path& base : {beside, beside.parent_path(), Path(data.path()),
                           Path(data.path()).parent_path()}) {
    if (base.empty()) continue;
    roots.insert(roots.end(), {base / "features", base / "vid_feat", base});
  }
  return roots.empty() ? std::vector<Path>{"features"} : roots;
}

}  // namespace

absl::StatusOr<std::unique_ptr<QuestionSet>> QuestionSet::Create(
    Corpus corpus, const ModelConfig& model, const DataConfig& data,
    const Tokenizer& tokenizer, bool training) {
  auto set = std::make_unique<QuestionSet>();
  ASSIGN_OR_RETURN(set->features_,
                   Features::Open(model, FeatureRoots(data, corpus.file)));
  std::vector<std::string> videos;
  for (size_t i = 0; i < corpus.questions.size(); ++i) {
    if (corpus.turn(i).question.empty())
      return BadInput(corpus.file.string(), ": ", corpus.Id(i),
                      " has no question");
    const std::string& video = corpus.dialog(i).video;
    if (!set->feature_source_.emplace(video, video).second) continue;
    RETURN_IF_ERROR(set->features_->Check(video));
    videos.push_back(video);
  }
  if (data.shuffle_features()) {
    // One cycle through all, so that none keeps its own.
    const std::vector<int64_t> order =
        Random(0, "features").Permutation(std::ssize(videos));
    for (size_t i = 0; i < order.size(); ++i)
      set->feature_source_[videos[order[i]]] =
          videos[order[(i + 1) % order.size()]];
  }
  set->corpus_ = std::move(corpus);
  set->model_ = model;
  set->data_ = data;
  set->tokenizer_ = &tokenizer;
  set->training_ = training;
  return set;
}

uint64_t QuestionSet::Fingerprint() const {
  uint64_t hash = 0;
  for (int64_t i = 0; i < size(); ++i) {
    hash = DeriveKey(DeriveKey(hash, corpus_.Id(i)), corpus_.turn(i).question);
    for (const auto* texts :
         {&corpus_.turn(i).answers, &corpus_.dialog(i).caption}) {
      for (const std::string& text : *texts) hash = DeriveKey(hash, text);
    }
  }
  return hash;
}

absl::StatusOr<Batch> QuestionSet::LoadApart(int64_t first, int64_t count,
                                             uint64_t seed) const {
  std::vector<SampleDraw> samples;
  std::vector<int64_t> keys;
  for (int64_t index = first; index < first + count; ++index) {
    samples.push_back({index, DeriveKey(seed, SampleId(index))});
    keys.push_back(static_cast<int64_t>(samples.back().key));
  }
  ASSIGN_OR_RETURN(Batch batch, Pack(samples, /*equal_sizes=*/false));
  batch.samples = std::move(samples);
  batch.tensors["keys"] = at::tensor(keys);
  return batch;
}

absl::StatusOr<Batch> QuestionSet::Pack(std::span<const SampleDraw> samples,
                                        bool equal_sizes) const {
  std::vector<std::vector<at::Tensor>> streams;
  std::vector<int64_t> rows;
  for (const SampleDraw& sample : samples) {
    ASSIGN_OR_RETURN(streams.emplace_back(),
                     features_->Read(feature_source_.at(
                         corpus_.dialog(sample.index).video)));
    int64_t& fewest = rows.emplace_back(data_.vis_feat_length());
    for (const at::Tensor& stream : streams.back())
      fewest = std::min(fewest, stream.size(0));
  }
  if (equal_sizes) rows.assign(rows.size(), std::ranges::min(rows));
  std::vector<Example> examples;
  for (size_t i = 0; i < samples.size(); ++i) {
    ASSIGN_OR_RETURN(
        examples.emplace_back(),
        InContext(absl::StrCat("question ", SampleId(samples[i].index)),
                  MakeExample(samples[i], std::move(streams[i]), rows[i])));
  }
  return PackBatch(examples, model_.top_k(), equal_sizes);
}

absl::StatusOr<Example> QuestionSet::MakeExample(
    const SampleDraw& sample, std::vector<at::Tensor> streams,
    int64_t rows) const {
  const bool drops_caption =
      data_.dstc() == 10 ||
      (training_ &&
       Random(sample.key, "caption").Uniform() < data_.caption_drop_rate());
  const Prompt prompt = PromptOf(*tokenizer_, corpus_.dialog(sample.index),
                                 corpus_.questions[sample.index].turn,
                                 data_.n_history(), !drops_caption);
  Example example = {.streams = std::move(streams)};
  ASSIGN_OR_RETURN(example.sequence, BuildSequence(model_, prompt, rows));
  for (at::Tensor& stream : example.streams) stream = SampleRows(stream, rows);
  if (example.sequence.dropped_tokens > 0) {
    LOG_FIRST_N(WARNING, 3)
        << "question " << SampleId(sample.index) << " is over the model's "
        << model_.max_position_embeddings() << " positions, so "
        << example.sequence.dropped_tokens
        << " tokens are dropped: the oldest history first, then the caption's "
           "end. Only the first three such questions are named.";
  }
  const std::vector<std::string>& answers = corpus_.turn(sample.index).answers;
  if (!answers.empty()) example.answer = tokenizer_->Encode(answers[0]);
  if (std::ssize(example.answer) >= model_.max_position_embeddings()) {
    return BadInput("expected an answer of under ",
                    model_.max_position_embeddings(), " tokens, found ",
                    example.answer.size());
  }
  return example;
}

}  // namespace quintet::mst_mixer
