// The CPU form of a *team*: whatever works through one tile together. Here that
// is one thread with Highway vectors; in cuda_team.cuh it is a thread block.
// Both define the same names, so an op's *_math-inl.h is written once.
//
// A tile holds one row of data per *lane* (column), and one feature per matrix
// row. Sums over features are then plain vector additions, for any width.

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "kernels/common/matrix.h"

// Highway's include guard, which lets the file in once per target.
#if defined(QUINTET_KERNELS_COMMON_CPU_TEAM_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef QUINTET_KERNELS_COMMON_CPU_TEAM_INL_H_
#undef QUINTET_KERNELS_COMMON_CPU_TEAM_INL_H_
#else
#define QUINTET_KERNELS_COMMON_CPU_TEAM_INL_H_
#endif

#include "hwy/contrib/math/math-inl.h"
#include "hwy/highway.h"

// Marks the functions of a *_math-inl.h.
#define QUINTET_TEAM inline

HWY_BEFORE_NAMESPACE();
namespace quintet::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kFloats;
constexpr hn::ScalableTag<uint32_t> kWords;
constexpr int kLanes = static_cast<int>(hn::MaxLanes(kFloats));

using Floats = hn::Vec<decltype(kFloats)>;
using Words = hn::Vec<decltype(kWords)>;

// Values. Operators, Max, Min, MulAdd, MulHigh, Sqrt and IfThenElse are
// Highway's own.

HWY_INLINE Floats Splat(float value) { return hn::Set(kFloats, value); }
HWY_INLINE Words SplatWord(uint32_t value) { return hn::Set(kWords, value); }
// first, first + 1, ... in successive lanes.
HWY_INLINE Words CountFrom(uint32_t first) { return hn::Iota(kWords, first); }
// 2^x for x <= 0, to a unit in the last place. It takes a third of the
// instructions of the general function.
HWY_INLINE Floats Exp2OfNegative(Floats x) {
#if HWY_TARGET == HWY_AVX3
  const Floats fraction{
      _mm512_reduce_ps(x.raw, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC)};
#else
  constexpr float kRounder = 0x1.8p23f;  // Adding it leaves no fraction.
  const Floats rounded = x + Splat(kRounder);
  const Floats fraction = x - (rounded - Splat(kRounder));
#endif
  // A minimax fit on [-1/2, 1/2].
  Floats series = Splat(0.000153533621f);
  for (const float term : {0.00133988746f, 0.00961843736f, 0.0555033247f,
                           0.240226479f, 0.693147203f, 1.0f})
    series = hn::MulAdd(series, fraction, Splat(term));
#if HWY_TARGET == HWY_AVX3
  return Floats{_mm512_scalef_ps(series.raw, (x - fraction).raw)};
#else
  const Words exponent = hn::ShiftLeft<23>(hn::BitCast(kWords, rounded));
  return hn::IfThenZeroElse(
      x < Splat(-125),
      hn::BitCast(kFloats, hn::BitCast(kWords, series) + exponent));
#endif
}
HWY_INLINE Floats Log(Floats x) { return hn::Log(kFloats, x); }
HWY_INLINE void SinCos(Floats x, Floats& sine, Floats& cosine) {
  hn::SinCos(kFloats, x, sine, cosine);
}
// The top 23 bits of each word, as a whole number.
HWY_INLINE Floats TopBits(Words words) {
  const hn::RebindToSigned<decltype(kWords)> integers;
  return hn::ConvertTo(kFloats,
                       hn::BitCast(integers, hn::ShiftRight<9>(words)));
}
// `value` in the lanes before `count`, and `fill` in the rest.
HWY_INLINE Floats KeepLanes(Floats value, int lane, int count, float fill) {
  return hn::IfThenElse(hn::FirstN(kFloats, std::max(count - lane, 0)), value,
                        Splat(fill));
}
HWY_INLINE Words PickWord(hn::Mask<decltype(kFloats)> condition, Words yes,
                          Words no) {
  return hn::IfThenElse(hn::RebindMask(kWords, condition), yes, no);
}
// These touch only the first `count` lanes, which may be none or all.
HWY_INLINE Floats LoadLanes(const float* from, int count) {
  return hn::LoadN(kFloats, from, std::max(count, 0));
}
template <class T, class Vector>
HWY_INLINE void StoreLanes(T* to, int count, Vector value) {
  const hn::DFromV<Vector> tag;
  // Without AVX-512, AMD's masked stores are slow.
  if (HWY_TARGET != HWY_AVX3 && HWY_LIKELY(count >= int{hn::MaxLanes(tag)})) {
    hn::StoreU(value, tag, to);
  } else {
    hn::StoreN(value, tag, to, std::max(count, 0));
  }
}
HWY_INLINE Floats Load(const Matrix& tile, int row, int lane) {
  return hn::LoadU(kFloats, tile.data + row * tile.row_stride + lane);
}
HWY_INLINE void Store(const Matrix& tile, int row, int lane, Floats value) {
  hn::StoreU(value, kFloats, tile.data + row * tile.row_stride + lane);
}

// Loops. `lanes` is a multiple of 16. Each loop ends with the whole team's
// writes visible to all of it.

// body(index)
template <class Body>
HWY_INLINE void ForScalars(int64_t count, Body body) {
  for (int64_t index = 0; index < count; ++index) body(index);
}

// body(row, lane)
template <class Body>
HWY_INLINE void ForEach(int rows, int lanes, Body body) {
  for (int row = 0; row < rows; ++row) {
    for (int lane = 0; lane < lanes; lane += kLanes) body(row, lane);
  }
}

// body(lane), which goes down its column with SumDown and EachDown.
template <class Body>
HWY_INLINE void ForEachColumn(int lanes, Body body) {
  for (int lane = 0; lane < lanes; lane += kLanes) body(lane);
}

template <class Body>
HWY_INLINE void EachDown(int rows, Body body) {
  for (int row = 0; row < rows; ++row) body(row);
}

// The sum of term(row). Four partial sums hide the latency of addition.
template <class Term>
HWY_INLINE Floats SumDown(int rows, Term term) {
  Floats a = Splat(0), b = a, c = a, d = a;
  int row = 0;
  for (; row + 4 <= rows; row += 4) {
    a += term(row);
    b += term(row + 1);
    c += term(row + 2);
    d += term(row + 3);
  }
  for (; row < rows; ++row) a += term(row);
  return (a + b) + (c + d);
}

// Adds the sum over lanes of term(row, lane) to totals[row].
template <class Term>
HWY_INLINE void SumAcross(float* totals, int rows, int lanes, Term term) {
  for (int row = 0; row < rows; ++row) {
    Floats sum = term(row, 0);
    for (int lane = kLanes; lane < lanes; lane += kLanes)
      sum += term(row, lane);
    totals[row] += hn::ReduceSum(kFloats, sum);
  }
}

// Sets peaks[row] to the maximum over lanes of term(row, lane).
template <class Term>
HWY_INLINE void MaxAcross(float* peaks, int rows, int lanes, Term term) {
  for (int row = 0; row < rows; ++row) {
    Floats peak = term(row, 0);
    for (int lane = kLanes; lane < lanes; lane += kLanes) {
      peak = hn::Max(peak, term(row, lane));
    }
    peaks[row] = hn::ReduceMax(kFloats, peak);
  }
}

}  // namespace quintet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // QUINTET_KERNELS_COMMON_CPU_TEAM_INL_H_
