// Maths that row passes share. Included inside the namespace of each Highway
// target and of CUDA.

QUINTET_TEAM Floats SplatCount(int64_t count) {
  return Splat(static_cast<float>(count));
}
QUINTET_TEAM Floats Lerp(Floats from, Floats to, Floats share) {
  return MulAdd(to - from, share, from);
}

// 1 for points within the pixel centres of an image, and 0 for others and NaN.
QUINTET_TEAM Floats IsInside(Floats x, Floats y, int width, int height) {
  const Floats margin = Min(Min(x, SplatCount(width - 1) - x),
                            Min(y, SplatCount(height - 1) - y));
  return IfThenElse(MulAdd(x + y, Splat(0), margin) >= Splat(0), Splat(1),
                    Splat(0));
}

// An image's bilinear sample and its slopes, which are all 0 outside. Its sides
// are at least 2.
struct Bilinear {
  QUINTET_TEAM Bilinear(const float* image, int stride, int width, int height,
                        Floats x, Floats y) {
    const Floats inside = IsInside(x, y, width, height);
    x = IfThenElse(inside > Splat(0), x, Splat(0));
    y = IfThenElse(inside > Splat(0), y, Splat(0));
    const Floats left = Min(Floor(x), SplatCount(width - 2)),
                 top = Min(Floor(y), SplatCount(height - 2));
    const Floats a = Gather(image, stride, left, top),
                 b = Gather(image + 1, stride, left, top);
    const Floats c = Gather(image + stride, stride, left, top),
                 d = Gather(image + stride + 1, stride, left, top);
    const Floats upper = Lerp(a, b, x - left), lower = Lerp(c, d, x - left);
    value = inside * Lerp(upper, lower, y - top);
    slope_x = inside * Lerp(b - a, d - c, y - top);
    slope_y = inside * (lower - upper);
  }

  Floats value, slope_x, slope_y;
};
