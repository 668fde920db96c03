#include "kernels/common/cuda_rows.cuh"
#include "kernels/plane_sweep/op_args.h"

namespace quintet::kernels::QUINTET_CUDA_NAMESPACE {
namespace {

#include "kernels/plane_sweep/op_math-inl.h"

// Four channels, which move as one 16-byte access.
struct alignas(16) Quad {
  QUINTET_TEAM Quad operator+(const Quad& o) const {
    return {a + o.a, b + o.b, c + o.c, d + o.d};
  }
  QUINTET_TEAM Quad operator-(const Quad& o) const {
    return {a - o.a, b - o.b, c - o.c, d - o.d};
  }
  QUINTET_TEAM Quad operator*(const Quad& o) const {
    return {a * o.a, b * o.b, c * o.c, d * o.d};
  }
  QUINTET_TEAM Quad operator*(float f) const {
    return {a * f, b * f, c * f, d * f};
  }
  QUINTET_TEAM float Sum() const { return (a + b) + (c + d); }

  float a = 0, b = 0, c = 0, d = 0;
};

QUINTET_TEAM Quad Get(const float* from) {
  return *reinterpret_cast<const Quad*>(from);
}
QUINTET_TEAM void Put(float* to, const Quad& value) {
  *reinterpret_cast<Quad*>(to) = value;
}
QUINTET_TEAM void AddAtomically(float* to, const Quad& value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  atomicAdd(reinterpret_cast<float4*>(to),
            make_float4(value.a, value.b, value.c, value.d));
#else
  atomicAdd(to, value.a);
  atomicAdd(to + 1, value.b);
  atomicAdd(to + 2, value.c);
  atomicAdd(to + 3, value.d);
#endif
}

// A reference pixel, and the first channel of the calling thread.
struct Pixel {
  // One point along its ray, in one source.
  struct Sample {
    Taps taps;
    int64_t offsets[4];  // Of the taps' first channels, in the features.
  };

  // Neighbouring threads share a pixel, so a warp reads whole cache lines.
  // Those past the end repeat the last pixel, as their warp still shuffles.
  QUINTET_TEAM Pixel(const SweepArgs& args, int threads) : args(args) {
    const int64_t all = args.samples * args.Pixels();
    exists = GridThread() / threads < all;
    index = exists ? GridThread() / threads : all - 1;
    channel = static_cast<int>(GridThread() % threads) * 4;
    sample = static_cast<int>(index / args.Pixels());
    pixel = static_cast<int>(index % args.Pixels());
    y = pixel / args.width;
    reference = args.View(sample, 0) + int64_t{pixel} * args.channels;
    nearest = args.nearest[index];
  }

  QUINTET_TEAM Sample In(int source, int plane) const {
    const Taps taps =
        Rays(args, sample, source, static_cast<float>(pixel - y * args.width),
             static_cast<float>(y))
            .At(PlaneDepth(args, sample, plane, nearest));
    const int row = args.width * args.channels;
    const int within = static_cast<int>(taps.y) * row +
                       static_cast<int>(taps.x) * args.channels;
    const int64_t first = args.View(sample, source + 1) + within;
    return {taps,
            {first, first + args.channels, first + row,
             first + row + args.channels}};
  }

  QUINTET_TEAM Quad Difference(const Sample& point, int first) const {
    Quad sum = Quad() - Get(args.features + reference + first);
    for (int tap = 0; tap < 4; ++tap)
      sum = sum + Get(args.features + point.offsets[tap] + first) *
                      point.taps.weights[tap];
    return sum;
  }

  // The sum of weights * d^2 over all channels, for all the pixel's threads.
  template <int kThreads>
  QUINTET_TEAM float Score(const Sample& point, const float* weights) const {
    float sum = 0;
    for (int first = channel; first < args.channels; first += 4 * kThreads) {
      const Quad difference = Difference(point, first);
      sum += (Get(weights + first) * difference * difference).Sum();
    }
    return WarpSum<kThreads>(sum);
  }

  const SweepArgs& args;
  int64_t index, reference;
  int channel, sample, pixel, y;
  float nearest;
  bool exists;
};

template <int kThreads>
__global__ void __launch_bounds__(kTeamThreads)
    ProjectKernel(const SweepArgs args) {
  const Pixel own(args, kThreads);
  const float factor =
      args.cost == nullptr ? 1 : 1.0f / static_cast<float>(args.sources);
  for (int plane = 0; plane < args.planes; ++plane) {
    const int64_t voxel = args.Voxel(own.sample, plane, own.pixel);
    const float* weights =
        args.cost == nullptr ? args.weight : args.cost + voxel * args.channels;
    for (int source = 0; source < args.sources; ++source) {
      const float score = own.Score<kThreads>(own.In(source, plane), weights);
      if (own.exists && own.channel == 0)
        args.scores[args.Scalar(source, voxel)] = factor * score;
    }
  }
}

template <int kThreads>
__global__ void __launch_bounds__(kTeamThreads)
    CostKernel(const SweepArgs args) {
  const Pixel own(args, kThreads);
  for (int first = own.channel; first < args.channels; first += 4 * kThreads) {
    for (int plane = 0; plane < args.planes; ++plane) {
      const int64_t voxel = args.Voxel(own.sample, plane, own.pixel);
      Quad cost, mean;
      for (int source = 0; source < args.sources; ++source) {
        const Pixel::Sample point = own.In(source, plane);
        const Quad difference = own.Difference(point, first);
        float gate =
            args.gates != nullptr ? args.gates[args.Scalar(source, voxel)] : 0;
        if (args.gate_terms != nullptr)
          gate = GateOfScore(args.gate_terms,
                             own.Score<kThreads>(point, args.weight));
        const Quad shared = difference * ShareOfCost(args, gate);
        cost = cost + shared * difference;
        mean = mean + shared;
      }
      if (!own.exists) continue;
      const int64_t at = voxel * args.channels + first;
      Put(args.cost + at, args.weight != nullptr ? cost : cost - mean * mean);
      if (args.mean != nullptr) Put(args.mean + at, mean);
    }
  }
}

// A thread for every four channels of every pixel.
__global__ void __launch_bounds__(kTeamThreads)
    BackwardKernel(const SweepArgs args) {
  const Pixel own(args, args.channels / 4);
  if (!own.exists) return;
  const bool gated = args.weight != nullptr;
  const Quad weight = gated ? Get(args.weight + own.channel) : Quad();
  Quad grad_reference, grad_weight;
  for (int plane = 0; plane < args.planes; ++plane) {
    const int64_t voxel = args.Voxel(own.sample, plane, own.pixel);
    const Quad grad_cost = Get(args.cost + voxel * args.channels + own.channel);
    const Quad mean =
        gated ? Quad() : Get(args.mean + voxel * args.channels + own.channel);
    for (int source = 0; source < args.sources; ++source) {
      const Pixel::Sample point = own.In(source, plane);
      const Quad difference = own.Difference(point, own.channel);
      const int64_t scalar = args.Scalar(source, voxel);
      const Quad scored = difference * (gated ? args.scores[scalar] : 0);
      const float share = ShareOfCost(args, gated ? args.gates[scalar] : 0);
      const Quad grad =
          (grad_cost * (difference - mean) * share + scored * weight) * 2;
      grad_weight = grad_weight + scored * difference;
      grad_reference = grad_reference - grad;
      for (int tap = 0; tap < 4; ++tap) {
        if (point.taps.weights[tap] > 0)
          AddAtomically(args.grad_features + point.offsets[tap] + own.channel,
                        grad * point.taps.weights[tap]);
      }
    }
  }
  Put(args.grad_features + own.reference + own.channel, grad_reference);
  Put(args.grad_weight + own.index * args.channels + own.channel, grad_weight);
}

// `kernels` take 2, 4 and 8 threads for a pixel.
void LaunchPixels(std::initializer_list<void (*)(SweepArgs)> kernels,
                  const SweepArgs& args, Stream stream) {
  const int choice = args.channels % 32 == 0   ? 2
                     : args.channels % 16 == 0 ? 1
                                               : 0;
  LaunchThreads(kernels.begin()[choice],
                args.samples * args.Pixels() * (2 << choice), stream, args);
}

void Project(const SweepArgs& args, Stream stream) {
  LaunchPixels({&ProjectKernel<2>, &ProjectKernel<4>, &ProjectKernel<8>}, args,
               stream);
}

void Cost(const SweepArgs& args, Stream stream) {
  LaunchPixels({&CostKernel<2>, &CostKernel<4>, &CostKernel<8>}, args, stream);
}

void Backward(const SweepArgs& args, Stream stream) {
  LaunchThreads(&BackwardKernel,
                args.samples * args.Pixels() * args.channels / 4, stream, args);
}

const Registration<SweepKernels> kRegistration({&Project, &Cost, &Backward,
                                                /*atomic=*/true});

}  // namespace
}  // namespace quintet::kernels::QUINTET_CUDA_NAMESPACE
