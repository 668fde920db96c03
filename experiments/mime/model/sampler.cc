#include "experiments/mime/model/sampler.h"

#include <torch/torch.h>

#include <numbers>

#include "data/random.h"
#include "kernels/box_overlap/op.h"

namespace quintet::mime {
namespace {

// The first index whose cumulative probability exceeds the draw: [rows, 1].
at::Tensor Pick(const at::Tensor& probabilities, const at::Tensor& uniform) {
  return probabilities.cumsum(1)
      .le(uniform.unsqueeze(1))
      .sum(1, /*keepdim=*/true)
      .clamp_max(probabilities.size(1) - 1);
}

// `uniforms` is [rows, 2]. The original's scale here is not its loss's, exp(s),
// but the two agree for the narrow components that training leaves.
at::Tensor DrawValue(const at::Tensor& mixture, const at::Tensor& uniforms) {
  const std::vector<at::Tensor> parts = mixture.chunk(3, 1);
  const at::Tensor component = Pick(parts[0].softmax(1), uniforms.select(1, 0));
  const at::Tensor scale = at::elu(parts[2].gather(1, component)) + 1.0001;
  return (parts[1].gather(1, component) +
          scale * uniforms.narrow(1, 1, 1).logit())
      .clamp(-1, 1);
}

// Yaws past half a turn would be clipped, so they are brought back first.
Box ScaleInput(const Statistics& statistics, Box box) {
  if (std::abs(box[kYaw]) > 3.1416f)
    box[kYaw] = std::remainder(box[kYaw], 2 * std::numbers::pi_v<float>);
  return statistics.Scale(box);
}

// How much of each human's footprint a box covers, and how much serves one.
struct Cover {
  // While the first is a hand, only it counts, and a near miss serves it.
  Cover(std::span<const Human> humans, const Box& box, bool released) {
    std::vector<Box> bodies;
    for (const Human& human : humans) bodies.push_back(human.box);
    if (2 * std::min(bodies[0][kHalfX], bodies[0][kHalfZ]) < 0.2f) {
      bodies.resize(1);
      bodies[0][kHalfX] *= 3;
      bodies[0][kHalfZ] *= 3;
      enough = 0.05f;
    }
    const at::Tensor overlaps = kernels::BoxOverlap(
        BoxTensor(bodies, released), BoxTensor({&box, 1}, released));
    for (const Box& body : bodies) {
      const bool overhead = box[kY] - box[kHalfY] > body[kY] + body[kHalfY];
      shares.push_back(overhead && !released
                           ? 0
                           : overlaps.data_ptr<float>()[shares.size()]);
    }
  }

  std::vector<float> shares;
  float enough = 0.3f;
};

// [jobs, feature_size]
at::Tensor EncodeFloors(const Network& network, std::span<const Job> jobs) {
  constexpr int64_t kRoomsAtOnce = 32;
  std::vector<const Job*> distinct;
  std::vector<int64_t> rows;
  for (const Job& job : jobs) {
    if (distinct.empty() || job.room != distinct.back()->room ||
        job.walk != distinct.back()->walk)
      distinct.push_back(&job);
    rows.push_back(std::ssize(distinct) - 1);
  }
  const int channels = network.config().feature_extractor().input_channels();
  const int side = network.config().room_layout_size();
  std::vector<at::Tensor> vectors;
  for (int64_t first = 0; first < std::ssize(distinct); first += kRoomsAtOnce) {
    const int64_t count = std::min(kRoomsAtOnce, std::ssize(distinct) - first);
    const at::Tensor masks = at::empty({count, channels, side, side});
    for (int64_t i = 0; i < count; ++i) {
      const Job& job = *distinct[first + i];
      WriteMasks(*job.room, job.walk, 0, channels, masks[i].data_ptr<float>());
    }
    vectors.push_back(
        network.floor_encoder().Encode(masks.to(network.device())).vector);
  }
  return at::cat(vectors).index_select(0,
                                       at::tensor(rows).to(network.device()));
}

}  // namespace

at::Tensor BoxTensor(std::span<const Box> boxes, bool mirrored) {
  at::Tensor tensor = at::empty({std::ssize(boxes), kBoxFields});
  float* out = tensor.data_ptr<float>();
  for (Box box : boxes) {
    if (mirrored) box[kYaw] = -box[kYaw];
    out = std::ranges::copy(box, out).out;
  }
  return tensor;
}

LayoutSampler::LayoutSampler(const Network& network,
                             const Statistics& statistics,
                             SamplingConfig config, std::span<const Job> jobs,
                             at::Tensor floors)
    : network_(network),
      statistics_(statistics),
      config_(std::move(config)),
      floors_(std::move(floors)),
      queries_(
          at::empty({std::ssize(jobs), int64_t{network.config().n_heads()} *
                                           network.config().value_dimensions()},
                    network.device())) {
  for (const Job& job : jobs) states_.push_back(Start(job));
}

LayoutSampler::State LayoutSampler::Start(const Job& job) const {
  State state = {.layout = job.placed, .wanted = job.first_labels};
  for (Human human : job.room->humans) {
    // The original measures overlaps with the humans as the network sees them.
    if (released())
      human.box = statistics_.Unscale(statistics_.Scale(human.box));
    const auto serves = [&](const Piece& piece) {
      const Cover cover({&human, 1}, piece.box, released());
      return cover.shares[0] > cover.enough;
    };
    if (network_.config().contact_as_query() &&
        std::ranges::none_of(job.placed, serves))
      state.waiting.push_back(human);
  }
  state.steps_left = config_.max_steps() / (state.waiting.empty() ? 2 : 1);
  return state;
}

// A discarded box leaves the input as it was, and so the query too.
void LayoutSampler::UpdateQueries(const std::vector<int64_t>& jobs) {
  std::vector<int64_t> changed;
  std::vector<Sequence> sequences;
  for (const int64_t job : jobs) {
    State& state = states_[job];
    if (!std::exchange(state.changed, false)) continue;
    changed.push_back(job);
    Sequence& sequence = sequences.emplace_back();
    for (const Piece& piece : state.layout)
      sequence.push_back({piece.label, ScaleInput(statistics_, piece.box)});
    for (const Human& human : state.waiting) {
      sequence.push_back({statistics_.ContactLabel(human.kind),
                          ScaleInput(statistics_, human.box),
                          &human == &state.waiting.front()});
    }
  }
  if (changed.empty()) return;
  TensorMap packed = PackSequences(sequences, LabelCount(network_.config()));
  for (auto& [name, tensor] : packed) tensor = tensor.to(network_.device());
  const at::Tensor rows = at::tensor(changed).to(network_.device());
  queries_.index_copy_(
      0, rows,
      network_.Read(floors_.index_select(0, rows), packed, nullptr)
          .output.query);
}

LayoutSampler::Draws LayoutSampler::Draw(const std::vector<int64_t>& jobs,
                                         const at::Tensor& uniforms) const {
  const at::Device device = network_.device();
  const Heads& heads = network_.heads();
  Draws draws = {queries_.index_select(0, at::tensor(jobs).to(device))};
  const at::Tensor prepared =
      released() ? draws.queries : heads.Prepare(draws.queries);
  at::Tensor logits = heads.Logits(prepared);
  const int64_t label_count = logits.size(1);
  if (!released()) {  // Only furniture and the end symbol can come next.
    logits = logits.narrow(1, 0, statistics_.end_label() + 1);
    logits.select(1, statistics_.end_label() - 1).fill_(-INFINITY);
  }
  draws.probabilities = logits.softmax(1);
  std::vector<int64_t> wanted;
  for (const int64_t job : jobs)
    wanted.push_back(states_[job].wanted.empty() ? -1 : states_[job].wanted[0]);
  const at::Tensor forced = at::tensor(wanted).to(device);
  draws.labels = forced.where(
      forced >= 0, Pick(draws.probabilities, uniforms.select(1, 0)).squeeze(1));

  std::vector<at::Tensor> fields(kBoxFields);
  int64_t used = 1;
  heads.Unroll(prepared, at::one_hot(draws.labels, label_count).to(at::kFloat),
               [&](int first, const Heads::Mixtures& mixtures) {
                 for (size_t i = 0; i < mixtures.size(); ++i, used += 2) {
                   fields[first + i] =
                       DrawValue(mixtures[i], uniforms.narrow(1, used, 2));
                 }
                 return at::cat(
                     at::TensorList(fields).slice(first, mixtures.size()), 1);
               });
  draws.scaled_boxes = at::cat(fields, 1).cpu();
  draws.labels = draws.labels.cpu();
  return draws;
}

float LayoutSampler::Offer(const Piece& piece, State& state) const {
  --state.steps_left;
  const bool ends = piece.label == statistics_.end_label();
  float overlap = -1;
  if (!state.waiting.empty() && (!ends || released())) {
    const Cover cover(state.waiting, piece.box, released());
    overlap = std::ranges::max(cover.shares);
    if (overlap > 0 && overlap <= cover.enough) return overlap;
    for (int64_t i = std::ssize(cover.shares) - 1; i >= 0; --i) {
      // The original retires the anchor, whoever is covered.
      if (released() ? i == 0 && overlap > 0 : cover.shares[i] > cover.enough)
        state.waiting.erase(state.waiting.begin() + i);
    }
  }
  if (ends) {
    state.steps_left = 0;
    return overlap;
  }
  state.layout.push_back(piece);
  state.changed = true;
  if (!state.wanted.empty()) state.wanted.erase(state.wanted.begin());
  return overlap;
}

LayoutSampler::Draws LayoutSampler::Step(const std::vector<int64_t>& jobs,
                                         const at::Tensor& uniforms) {
  UpdateQueries(jobs);
  Draws draws = Draw(jobs, uniforms.to(network_.device()));
  TORCH_CHECK(draws.scaled_boxes.isfinite().all().item<bool>(),
              "the model's outputs are not finite");
  for (int64_t i = 0; i < std::ssize(jobs); ++i) {
    Box scaled;
    std::copy_n(draws.scaled_boxes.data_ptr<float>() + i * kBoxFields,
                kBoxFields, scaled.begin());
    draws.overlaps.push_back(
        Offer({static_cast<int>(draws.labels.data_ptr<int64_t>()[i]),
               statistics_.Unscale(scaled)},
              states_[jobs[i]]));
  }
  return draws;
}

std::vector<Layout> Furnish(const Network& network,
                            const Statistics& statistics,
                            const SamplingConfig& config,
                            std::span<const Job> jobs) {
  LayoutSampler sampler(network, statistics, config, jobs,
                        EncodeFloors(network, jobs));
  // A job that ends gives its place in the batch to the next.
  std::vector<int64_t> active;
  for (int64_t next = 0; next < std::ssize(jobs) || !active.empty();) {
    while (next < std::ssize(jobs) && std::ssize(active) < config.batch_size())
      active.push_back(next++);
    std::vector<float> uniforms;
    for (const int64_t job : active) {
      Random random(DeriveKey(jobs[job].key, sampler.state(job).steps_left),
                    "box");
      for (int i = 0; i < LayoutSampler::kDrawsPerStep; ++i)
        uniforms.push_back(random.Uniform());
    }
    sampler.Step(active, at::tensor(uniforms).view({std::ssize(active), -1}));
    std::erase_if(active, [&](int64_t job) {
      return sampler.state(job).steps_left == 0;
    });
  }
  std::vector<Layout> layouts;
  for (int64_t job = 0; job < std::ssize(jobs); ++job) {
    // The released protocol can draw the start symbol or a human.
    std::erase_if(layouts.emplace_back(sampler.state(job).layout),
                  [&](const Piece& piece) {
                    return piece.label >= statistics.type_count();
                  });
  }
  return layouts;
}

}  // namespace quintet::mime
