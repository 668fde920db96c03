#include "experiments/mst_mixer/pictures.h"

namespace quintet::mst_mixer {
namespace {

constexpr int64_t kPictures = 4;
constexpr int64_t kSide = 300;  // Of a graph, in pixels.
constexpr int64_t kBand = 12;
constexpr int64_t kWidth = 2 * (kSide + kBand) + kBand;

// [modalities, 3]. Okabe and Ito's colours; the question's is the last.
at::Tensor Colours(int64_t modalities) {
  const at::Tensor all = at::tensor({213, 94, 0, 230, 159, 0, 0, 158, 115, 86,
                                     180, 233, 204, 121, 167, 0, 90, 170},
                                    at::kFloat)
                             .view({6, 3});
  return at::cat({all.slice(0, 0, modalities - 1), all.slice(0, 5)});
}

at::Tensor Blank(int64_t height, int64_t width) {
  return at::full({height, width, 3}, 255.0f);
}

at::Tensor Stretch(const at::Tensor& image, int64_t height, int64_t width) {
  const auto nearest = [](int64_t from, int64_t to) {
    return (at::arange(to) * from).floor_divide(to);
  };
  return image.index_select(0, nearest(image.size(0), height))
      .index_select(1, nearest(image.size(1), width));
}

// The sequence from left to right: candidates pale, nodes strong, state tokens
// black. `fields` is [4, M] and `nodes` [M, k].
at::Tensor NodeStrip(const at::Tensor& fields, const at::Tensor& nodes) {
  const at::Tensor colours = Colours(nodes.size(0));
  const auto field = fields.accessor<int64_t, 2>();
  const int64_t last = nodes.size(0) - 1;
  const at::Tensor strip =
      Blank(1, field[kFirstCandidate][last] + field[kCandidateCount][last])[0];
  for (int64_t m = 0; m <= last; ++m) {
    strip.narrow(0, field[kFirstCandidate][m], field[kCandidateCount][m])
        .copy_(200 + colours[m] * (55.0 / 255));
    strip[field[kStatePosition][m]].zero_();
    strip.index_put_({nodes[m].narrow(0, 0, field[kNodeCount][m])}, colours[m]);
  }
  return at::cat(
      {Stretch(strip.unsqueeze(0), kBand, kWidth), Blank(3, kWidth)});
}

// Darker is stronger, up to 1. Bands on two sides give the nodes' modalities.
at::Tensor GraphMap(const at::Tensor& adjacency, const at::Tensor& fields) {
  const int64_t modalities = fields.size(1);
  const int64_t slots = adjacency.size(0) / modalities;
  const at::Tensor used = (at::arange(slots) < fields[kNodeCount].unsqueeze(1))
                              .flatten()
                              .nonzero()
                              .flatten();
  const at::Tensor edges =
      adjacency.index_select(0, used).index_select(1, used).clamp(0, 1);
  const at::Tensor band = Stretch(Colours(modalities)
                                      .index_select(0, used.floor_divide(slots))
                                      .unsqueeze(0),
                                  kBand, kSide);
  const at::Tensor map = Stretch(
      (255 - 235 * edges).unsqueeze(2).expand({-1, -1, 3}), kSide, kSide);
  return at::cat({at::cat({Blank(kBand, kBand), band}, 1),
                  at::cat({band.transpose(0, 1), map}, 1)});
}

}  // namespace

absl::StatusOr<std::vector<Picture>> DrawPictures(
    const Answerer& answerer, const QuestionSet& questions) {
  const MstMixer& model = answerer.model;
  const int64_t count = std::min(kPictures, questions.size());
  ASSIGN_OR_RETURN(const Batch on_host,
                   questions.LoadApart(0, count, answerer.seed));
  const Batch batch = ForModel(on_host, model);
  Noise noise(batch.tensors.at("keys"));
  const MstMixer::Encoded encoded = model.Teach(batch, noise).encoded;
  const std::vector<Search> searches =
      BeamSearch(model, encoded.states, SetsOf(batch), answerer.config);

  std::string legend;
  for (const Stream& stream : StreamsOf(model.config()))
    legend += stream.name + ", ";
  if (model.config().task() == ModelConfig::AVSD) legend += "history, ";
  std::vector<Picture> pictures;
  for (int64_t i = 0; i < count && !encoded.mixed.empty(); ++i) {
    const at::Tensor fields = on_host.tensors.at("modalities").select(2, i);
    std::vector<at::Tensor> parts;
    for (const auto& [depth, mixed] : encoded.mixed)
      parts.push_back(NodeStrip(fields, mixed.nodes.select(1, i).cpu()));
    const Mixed& last = encoded.mixed.rbegin()->second;
    if (last.global_q.defined()) {
      parts.push_back(Blank(kBand, kWidth));
      parts.push_back(at::cat({GraphMap(last.global_q[i].cpu(), fields),
                               Blank(kSide + kBand, kBand),
                               GraphMap(last.global_p[i].cpu(), fields)},
                              1));
    }
    const Turn& turn = questions.corpus().turn(i);
    pictures.push_back(
        {absl::StrCat("question_", i),
         absl::StrCat(
             questions.SampleId(i), ": \"", turn.question, "\" Answer: \"",
             answerer.tokenizer.Decode(searches[i].answer), "\" Reference: \"",
             turn.answers.at(0), "\" Above, each mixer's nodes in the input (",
             legend,
             "question). Below, the last one's posterior and prior graphs."),
         at::cat(parts).to(at::kByte)});
  }
  return pictures;
}

}  // namespace quintet::mst_mixer
