// The Cook-Toom transforms. Included inside each Highway target.

enum class Part : uint8_t { kInput, kFilter, kOutput };

// One axis of a convolution that gives kTile outputs from kPlanes products.
template <int kKernelSize, int kTileSize>
struct Axis {
  static constexpr int kKernel = kKernelSize;
  static constexpr int kTile = kKernel == 1 ? 1 : kTileSize;
  static constexpr int kPlanes = kTile + kKernel - 1;
  static constexpr int Pixels(Part part) {
    return part == Part::kInput    ? kPlanes
           : part == Part::kFilter ? kKernel
                                   : kTile;
  }

  // The last plane is the point at infinity. These others magnify rounding
  // less than small whole numbers do.
  static constexpr double Point(int plane) {
    constexpr double kPoints[][7] = {
        {0.375, -0.375, 1.25, -1.25},
        {0, 0.625, -0.625, 1.5, -1.5},
        {0.25, -0.25, 0.8125, -0.8125, 1.75, -1.75},
        {0, 1, -1, 2, -2, 0.5, -0.5}};
    return kPoints[std::max(kPlanes - 5, 0)][plane];
  }

  // [part][plane][pixel]
  static constexpr auto kMatrices = [] {
    std::array<std::array<std::array<float, kPlanes>, kPlanes>, 3> matrices =
        {};
    auto& [input, filter, output] = matrices;
    for (int plane = 0; plane < kPlanes; ++plane) {
      const bool finite = plane < kPlanes - 1;
      // The polynomial whose roots are the other finite points, and its value.
      double polynomial[kPlanes + 1] = {1};
      double value = 1;
      for (int other = 0; other < kPlanes - 1; ++other) {
        if (other == plane) continue;
        for (int i = kPlanes; i >= 0; --i)
          polynomial[i] =
              (i > 0 ? polynomial[i - 1] : 0) - Point(other) * polynomial[i];
        if (finite) value *= Point(plane) - Point(other);
      }
      double power = 1;
      for (int pixel = 0; pixel < kPlanes; ++pixel) {
        input[plane][pixel] = static_cast<float>(polynomial[pixel]);
        filter[plane][pixel] =
            static_cast<float>(finite ? power / value : pixel == kKernel - 1);
        output[plane][pixel] =
            static_cast<float>(finite ? power : pixel == kTile - 1);
        if (finite) power *= Point(plane);
      }
    }
    return matrices;
  }();

  // One plane's value from the pixels or, as the adjoint, the reverse.
  // Unrolled, the zeros cost nothing.
  template <Part kPart, bool kToPlanes, size_t kCount>
  static HWY_INLINE Floats Mix(int to, const Floats (&values)[kCount]) {
    Floats sum = Splat(0);
    bool is_first = true;
#pragma unroll
    for (size_t from = 0; from < kCount; ++from) {
      const auto& matrix = kMatrices[static_cast<int>(kPart)];
      const float factor = kToPlanes ? matrix[to][from] : matrix[from][to];
      if (factor == 0) continue;
      sum = is_first ? values[from] * Splat(factor)
                     : hn::MulAdd(values[from], Splat(factor), sum);
      is_first = false;
    }
    return sum;
  }
};

// Calls store(i, j, value) for each result of transforming load(i, j).
template <class Down, class Across, Part kPart, bool kToPlanes, class Load,
          class Store>
HWY_INLINE void Transform(Load load, Store store) {
  constexpr int kFromRows = kToPlanes ? Down::Pixels(kPart) : Down::kPlanes;
  constexpr int kFromColumns =
      kToPlanes ? Across::Pixels(kPart) : Across::kPlanes;
  constexpr int kToRows = kToPlanes ? Down::kPlanes : Down::Pixels(kPart);
  constexpr int kToColumns =
      kToPlanes ? Across::kPlanes : Across::Pixels(kPart);
  Floats half[kToRows][kFromColumns];
#pragma unroll
  for (int j = 0; j < kFromColumns; ++j) {
    Floats column[kFromRows];
#pragma unroll
    for (int i = 0; i < kFromRows; ++i) column[i] = load(i, j);
#pragma unroll
    for (int i = 0; i < kToRows; ++i)
      half[i][j] = Down::template Mix<kPart, kToPlanes>(i, column);
  }
#pragma unroll
  for (int i = 0; i < kToRows; ++i) {
#pragma unroll
    for (int j = 0; j < kToColumns; ++j)
      store(i, j, Across::template Mix<kPart, kToPlanes>(j, half[i]));
  }
}
