// What op.cc hands to the CPU and CUDA kernels. Each call is one pass of one
// side's points over the other's.

#ifndef QUINTET_KERNELS_MATCHING_OP_ARGS_H_
#define QUINTET_KERNELS_MATCHING_OP_ARGS_H_

#include <cstdint>

#include "kernels/common/portable.h"

namespace quintet::kernels {

constexpr int kMatchingRounds = 9;
constexpr float kMatchingEpsilon = 1e-9f;
constexpr float kLeastSquaredDistance = 1e-20f;

// G = exp(-Sharpness(round) d^2)
QUINTET_PORTABLE constexpr float Sharpness(int round) {
  return static_cast<float>(1 << (2 * (kMatchingRounds - 1 - round))) / 4;
}

enum class Masses : uint8_t {
  kWhole,     // The original's: the ratio of the sizes is rounded down.
  kBalanced,  // It is not, so all mass is matched. The same for equal sizes.
};

// What each point of a set of `own` points starts with.
QUINTET_PORTABLE inline float InitialMass(Masses masses, int64_t own,
                                          int64_t other) {
  if (other <= own) return 1;
  return static_cast<float>(masses == Masses::kWhole ? other - other % own
                                                     : other) /
         static_cast<float>(own);
}

struct MatchingSide {
  PointSets sets;
  float* remaining = nullptr;  // [rows]: supply or demand
  float* factors = nullptr;    // [rounds, rows]: u or v
};

enum class MatchingPass : uint8_t {
  kOffer,     // a: takes the last round from r, then finds u.
  kAccept,    // b: finds v, and takes this round from c.
  kCost,      // Writes each point's share of the cost to out [rows].
  kGradient,  // Writes the gradient to out [width, rows], which starts as zero.
};

struct MatchingArgs {
  MatchingPass pass;
  MatchingSide own, other;
  int round = 0;
  float* out = nullptr;
  float* grad_costs = nullptr;  // [sets]
  Masses masses = Masses::kWhole;
};

struct MatchingKernels {
  void (*run)(const MatchingArgs& args, Stream stream);
};

extern const MatchingKernels kCpuMatchingKernels;

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_MATCHING_OP_ARGS_H_
