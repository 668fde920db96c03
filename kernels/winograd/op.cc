#include "kernels/winograd/op.h"

#include <torch/torch.h>

#include "kernels/common/backend.h"
#include "kernels/tap_product/op.h"
#include "kernels/tap_product/op_args.h"
#include "kernels/winograd/op_args.h"

namespace quintet::kernels {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;
using enum WinogradPart;

constexpr auto kChannelsLast = at::MemoryFormat::ChannelsLast;

// The planes of up to `rows` tiles.
class Planes {
 public:
  // An odd number of cache lines apart, they do not evict each other.
  Planes(WinogradPart part, int tile, int64_t rows, int64_t channels)
      : part_(part),
        tile_(tile),
        rows_(static_cast<int>(rows)),
        channels_(static_cast<int>(channels)),
        storage_(at::empty({int64_t{tile + 2} * (tile + 2),
                            RoundUp(rows * channels, 1024) + 272})) {}

  int64_t count() const { return storage_.size(0); }
  Matrix operator[](int64_t plane) const {
    return Matrix::Dense(DataOrNull(storage_) + plane * storage_.size(1), rows_,
                         channels_);
  }
  TapRows Rows(int64_t plane) const { return {(*this)[plane].data, channels_}; }
  void Spread(const at::Tensor& images) { SpreadIntoPlanes(Args(images)); }
  void Collect(const at::Tensor& images) const {
    CollectFromPlanes(Args(images));
  }

 private:
  WinogradArgs Args(const at::Tensor& images) const {
    return {part_,
            tile_,
            DataOrNull(images),
            images.size(0),
            static_cast<int>(images.size(2)),
            static_cast<int>(images.size(3)),
            channels_,
            DataOrNull(storage_),
            storage_.size(1)};
  }

  WinogradPart part_;
  int tile_, rows_, channels_;
  at::Tensor storage_;
};

// Takes a batch a few samples at a time, so that the planes stay in the caches.
struct Workspace {
  static constexpr int64_t kTilesPerThread = 128;

  // The samples of one part go to `threads` threads.
  Workspace(int tile, const at::Tensor& x, const at::Tensor& weight,
            int64_t threads)
      : tiles(CeilDiv(x.size(2), tile) * CeilDiv(x.size(3), tile)),
        samples(std::min(x.size(0), threads * CeilDiv(kTilesPerThread, tiles))),
        input(kInput, tile, samples * tiles, weight.size(1)),
        output(kOutput, tile, samples * tiles, weight.size(0)) {}

  at::Tensor Part(const at::Tensor& images, int64_t first) const {
    return images.slice(0, first, first + samples);
  }
  TapProduct Product(const Planes& filter, const at::Tensor& part) const {
    TapProduct product = {.samples = part.size(0) * tiles};
    for (int64_t i = 0; i < filter.count(); ++i)
      product.taps.push_back({filter[i], input.Rows(i), output.Rows(i)});
    return product;
  }

  int64_t tiles;  // Of one sample.
  int64_t samples;
  Planes input, output;
};

class WinogradFunction : public torch::autograd::Function<WinogradFunction> {
 public:
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x,
                            const at::Tensor& weight) {
    constexpr int kTile = 2;
    at::Tensor y = at::empty({x.size(0), weight.size(0), x.size(2), x.size(3)},
                             x.options(), kChannelsLast);
    Planes filter(kFilter, kTile, weight.size(0), weight.size(1));
    filter.Spread(weight);
    // Each thread takes its own samples all the way, so no plane changes core.
    const at::Tensor values = x.detach();
    at::parallel_for(0, x.size(0), 1, [&](int64_t begin, int64_t end) {
      const at::Tensor own = values.slice(0, begin, end);
      Workspace space(kTile, own, weight, /*threads=*/1);
      for (int64_t first = 0; first < own.size(0); first += space.samples) {
        const at::Tensor part = space.Part(own, first);
        space.input.Spread(part);
        MultiplyForward(space.Product(filter, part), TapWrite::kReplace);
        space.output.Collect(space.Part(y.slice(0, begin, end), first));
      }
    });
    context->save_for_backward({x, weight});
    return y;
  }

  static variable_list backward(AutogradContext* context,
                                variable_list grad_outputs) {
    QUINTET_PROFILE_OP("WinogradBackward");
    constexpr int kTile = 4;
    const variable_list saved = context->get_saved_variables();
    const at::Tensor& x = saved[0];
    const at::Tensor& weight = saved[1];
    const at::Tensor grad = grad_outputs[0].contiguous(kChannelsLast);
    Workspace space(kTile, x, weight, at::get_num_threads());
    Planes filter(kFilter, kTile, weight.size(0), weight.size(1));
    filter.Spread(weight);
    // With a single part, the filter is finished with before it is overwritten.
    const Planes grad_filter =
        space.samples == x.size(0)
            ? filter
            : Planes(kFilter, kTile, weight.size(0), weight.size(1));
    variable_list grads = {at::empty_like(x), at::empty_like(weight)};
    for (int64_t first = 0; first < x.size(0); first += space.samples) {
      const at::Tensor part = space.Part(x, first);
      space.output.Spread(space.Part(grad, first));
      MultiplyBackward(space.Product(filter, part), TapWrite::kReplace);
      space.input.Collect(space.Part(grads[0], first));
      space.input.Spread(part);
      MultiplyIntoWeights(space.Product(grad_filter, part),
                          first == 0 ? Write::kReplace : Write::kAdd);
    }
    grad_filter.Collect(grads[1]);
    return grads;
  }
};

}  // namespace

at::Tensor WinogradConvolution(const at::Tensor& x, const at::Tensor& weight) {
  TORCH_CHECK(x.dim() == 4 && weight.dim() == 4 &&
                  weight.sizes().slice(1) == at::IntArrayRef({x.size(1), 3, 3}),
              "WinogradConvolution: expected x [samples, in, height, width] "
              "and a weight [out, in, 3, 3], got ",
              x.sizes(), " and ", weight.sizes());
  if (!UsesCpuProducts(x, weight)) return at::conv2d(x, weight, {}, 1, 1);
  QUINTET_PROFILE_OP("Winograd");
  return WinogradFunction::apply(x.contiguous(kChannelsLast),
                                 weight.contiguous(kChannelsLast));
}

}  // namespace quintet::kernels
