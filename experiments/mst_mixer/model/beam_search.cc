#include "experiments/mst_mixer/model/beam_search.h"

namespace quintet::mst_mixer {
namespace {

// Runs the decoder one token at a time. The hypotheses of a sample are
// neighbouring rows, and share its memory.
class CachedDecoder {
 public:
  CachedDecoder(const MstMixer& model, const at::Tensor& encoded,
                const PackedSets& sets)
      : model_(model), caches_(model.decoder().layers().size()) {
    for (const auto& layer : model.decoder().layers())
      memories_.push_back(layer->Remember(encoded, sets));
  }

  // Row i is the last step's row parents[i], followed by tokens[i]. Gives the
  // next token's log-probabilities.
  at::Tensor Step(const at::Tensor& tokens, const at::Tensor& parents) {
    const int64_t rows = tokens.numel();
    const int64_t samples = memories_[0].sets.count();
    const int64_t width = model_.config().d_model();
    const at::Device device = tokens.device();
    const Scope scope = {PackedSets::Uniform(samples, rows / samples, device)};
    const PackedSets newest = PackedSets::Uniform(rows, 1, device);
    const PackedSets so_far = PackedSets::Uniform(rows, length_ + 1, device);
    at::Tensor y = model_.decoder().Begin(
        model_.Embed(tokens), at::full_like(tokens, length_), scope);
    for (size_t depth = 0; depth < caches_.size(); ++depth) {
      const BartLayer& layer = *model_.decoder().layers()[depth];
      const at::Tensor qkv = layer.Qkv(y).to(at::kFloat);
      const at::Tensor own = qkv.narrow(1, width, 2 * width).unsqueeze(1);
      at::Tensor& cache = caches_[depth];  // [rows, length, 2 d]
      cache = length_ == 0 ? own
                           : at::cat({cache.index_select(0, parents), own}, 1);
      const at::Tensor attended = kernels::CrossAttention(
          qkv.narrow(1, 0, width), newest, cache.flatten(0, 1), so_far,
          {.heads = model_.config().decoder_attention_heads()});
      y = layer.Finish(y, attended, scope, memories_[depth]);
    }
    ++length_;
    return model_.Logits(y).log_softmax(1, at::kFloat);
  }

 private:
  const MstMixer& model_;
  std::vector<Memory> memories_;
  std::vector<at::Tensor> caches_;
  int64_t length_ = 0;
};

template <class T>
std::vector<T> OnHost(const at::Tensor& tensor) {
  const at::Tensor dense = tensor.cpu().contiguous();
  return {dense.data_ptr<T>(), dense.data_ptr<T>() + dense.numel()};
}

}  // namespace

std::vector<Search> BeamSearch(const MstMixer& model, const at::Tensor& encoded,
                               const PackedSets& sets,
                               const GenerateConfig& config,
                               Stopping stopping) {
  const int64_t samples = sets.count();
  const int64_t beam = config.beam_depth();
  const int longest = config.max_generation_length();
  const double bonus = config.length_penalty();
  CachedDecoder decoder(model, encoded, sets);
  std::vector<Search> searches(samples, {.live = {{}}});
  at::Tensor tokens = at::full({samples}, kEndToken, sets.offsets.options());
  at::Tensor parents;
  at::Tensor scores = at::zeros({samples, 1}, encoded.options());

  for (int length = 0; length < longest; ++length) {
    const int64_t live = scores.size(1);
    const at::Tensor next = decoder.Step(tokens, parents);
    const at::Tensor ended = scores.flatten() + next.select(1, kEndToken);
    for (const int64_t barred : {kEndToken, kUnknownToken})
      next.select(1, barred).fill_(-INFINITY);
    const auto [gains, candidates] = next.topk(beam, 1);
    at::Tensor chosen;
    std::tie(scores, chosen) =
        (scores.view({-1, 1}) + gains).view({samples, -1}).topk(beam, 1);
    tokens = candidates.view({samples, -1}).gather(1, chosen).flatten();
    parents = (chosen.floor_divide(beam) +
               live * at::arange(samples, chosen.options()).unsqueeze(1))
                  .flatten();

    const std::vector<float> endings = OnHost<float>(ended);
    const std::vector<float> totals = OnHost<float>(scores);
    const std::vector<int64_t> added = OnHost<int64_t>(tokens);
    const std::vector<int64_t> sources = OnHost<int64_t>(parents);
    bool decided = true;
    for (int64_t sample = 0; sample < samples; ++sample) {
      Search& search = searches[sample];
      for (int64_t i = 0; i < live && length >= config.min_generation_length();
           ++i) {
        const double score = endings[sample * live + i] + bonus * (length + 1);
        search.finished_scores.push_back(score);
        if (score > search.score) {
          search.score = score;
          search.answer = search.live[i];
        }
      }
      std::vector<Tokens> longer;
      for (int64_t row = sample * beam; row < (sample + 1) * beam; ++row)
        longer.emplace_back(search.live[sources[row] % live])
            .push_back(added[row]);
      search.live = std::move(longer);
      // Log-probabilities only fall, so the bonus is all that one can gain.
      decided &= totals[sample * beam] +
                     std::max(bonus * (length + 2), bonus * longest) <
                 search.score;
    }
    if (decided && stopping == Stopping::kWhenDecided) break;
  }
  return searches;
}

}  // namespace quintet::mst_mixer
