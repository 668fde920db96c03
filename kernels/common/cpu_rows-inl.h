// The CPU form of *row passes*, for ops that go along the rows of images. Here
// one thread walks a row with vectors; in cuda_rows.cuh a warp does. Both
// define the same names, so that an op's launches are written once, as its
// maths is.

#include "kernels/common/parallel.h"
#include "kernels/common/portable.h"

#if defined(QUINTET_KERNELS_COMMON_CPU_ROWS_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef QUINTET_KERNELS_COMMON_CPU_ROWS_INL_H_
#undef QUINTET_KERNELS_COMMON_CPU_ROWS_INL_H_
#else
#define QUINTET_KERNELS_COMMON_CPU_ROWS_INL_H_
#endif

#include "kernels/common/cpu_team-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quintet::kernels::HWY_NAMESPACE {

// Calls Pass()(args, row) for every row. Rows in one group of `together` may
// add to the same memory, with AddShared().
template <class Pass, class Args>
void RunRows(const Args& args, int64_t rows, Stream /*stream*/,
             int64_t together = 1) {
  ParallelFor(rows / together, 1, [&](int64_t begin, int64_t end) {
    const Args own = args;  // The compiler then knows that no store changes it.
    for (int64_t row = begin * together; row < end * together; ++row)
      Pass()(own, row);
  });
}

// body(column, lanes), where only so many lanes from that column on exist.
template <class Body>
HWY_INLINE void ForVectors(int columns, Body body) {
  int column = 0;
  for (; column + kLanes <= columns; column += kLanes) body(column, kLanes);
  if (column < columns) body(column, columns - column);
}

// body(column)
template <class Body>
HWY_INLINE void ForColumns(int columns, Body body) {
  for (int column = 0; column < columns; ++column) body(column);
}

// Writes the sum over the whole row of what its lanes hold.
HWY_INLINE void StoreRowSum(float* to, Floats sums) {
  *to = hn::ReduceSum(kFloats, sums);
}

HWY_INLINE void AddShared(float* to, float value) { *to += value; }
HWY_INLINE void AddShared(float* to, int lanes, Floats values) {
  StoreLanes(to, lanes, LoadLanes(to, lanes) + values);
}

// column, column + 1, ...
HWY_INLINE Floats Columns(int column) { return hn::Iota(kFloats, column); }

#if HWY_TARGET == HWY_AVX3
HWY_INLINE auto LanesWithin(int first, int size) {
  return hn::RebindMask(
      kFloats,
      hn::Iota(kWords, static_cast<uint32_t>(first)) < SplatWord(size));
}
#endif

// row[first], row[first + 1], ..., with 0 outside [0, size).
HWY_INLINE Floats LoadWithin(const float* row, int first, int size) {
#if HWY_TARGET == HWY_AVX3
  return hn::MaskedLoad(LanesWithin(first, size), kFloats, row + first);
#else
  if (first >= 0) return LoadLanes(row + first, size - first);
  return -first >= kLanes
             ? Splat(0)
             : hn::SlideUpLanes(kFloats, LoadLanes(row, size), -first);
#endif
}

// Adds to those of the same values that are in the first `lanes`.
HWY_INLINE void AddWithin(float* row, int first, int size, int lanes,
                          Floats values) {
  const Floats sums = LoadWithin(row, first, size) + values;
#if HWY_TARGET == HWY_AVX3
  hn::BlendedStore(
      sums, hn::And(LanesWithin(first, size), hn::FirstN(kFloats, lanes)),
      kFloats, row + first);
#else
  const int skipped = std::clamp(-first, 0, kLanes - 1);
  if (first + lanes > 0)
    StoreLanes(row + first + skipped, std::min(lanes, size - first) - skipped,
               hn::SlideDownLanes(kFloats, sums, skipped));
#endif
}

// image[y * stride + x], for whole numbers x and y.
HWY_INLINE Floats Gather(const float* image, int stride, Floats x, Floats y) {
  const hn::RebindToSigned<decltype(kFloats)> integers;
  return hn::GatherIndex(
      kFloats, image,
      hn::ConvertInRangeTo(integers, y) * hn::Set(integers, stride) +
          hn::ConvertInRangeTo(integers, x));
}

// For normal positive numbers, to a few units in the last place.
HWY_INLINE Floats Reciprocal(Floats x) {
  const Floats guess = hn::ApproximateReciprocal(x);
  return hn::MulAdd(hn::NegMulAdd(x, guess, Splat(1)), guess, guess);
}
HWY_INLINE Floats ReciprocalRoot(Floats x) {
  const Floats guess = hn::ApproximateReciprocalSqrt(x);
  return guess * hn::NegMulAdd(x * guess, guess * Splat(0.5f), Splat(1.5f));
}

#include "kernels/common/row_math-inl.h"

}  // namespace quintet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // QUINTET_KERNELS_COMMON_CPU_ROWS_INL_H_
