#include "experiments/tandem/geometry.h"

#include <algorithm>
#include <cmath>

#include "data/status.h"

namespace quintet::tandem {
namespace {

double Cofactor(const Affine& m, int row, int column) {
  const auto at = [&](int down, int across) {
    return m.rows[(row + down) % 3][(column + across) % 3];
  };
  return at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1);
}

double Determinant(const Affine& m) {
  return m.rows[0][0] * Cofactor(m, 0, 0) + m.rows[0][1] * Cofactor(m, 0, 1) +
         m.rows[0][2] * Cofactor(m, 0, 2);
}

}  // namespace

absl::StatusOr<Affine> Affine::FromPose(std::span<const double> matrix) {
  constexpr double kSlack = 0.02;  // For files with few digits.
  if (!std::ranges::all_of(matrix,
                           [](double value) { return std::isfinite(value); }))
    return BadInput("expected a pose of finite numbers");
  if (std::abs(matrix[12]) + std::abs(matrix[13]) + std::abs(matrix[14]) +
          std::abs(matrix[15] - 1) >
      1e-4)
    return BadInput(
        "expected a pose by rows, ending in 0 0 0 1; is it transposed?");
  Affine pose;
  for (int i = 0; i < 12; ++i) pose.rows[i / 4][i % 4] = matrix[i];
  for (int i = 0; i < 9; ++i) {
    // A rotation equals its cofactors.
    if (std::abs(pose.rows[i / 3][i % 3] - Cofactor(pose, i / 3, i % 3)) >
            kSlack ||
        std::abs(Determinant(pose) - 1) > 3 * kSlack)
      return BadInput(
          "expected a pose whose top left 3x3 is a rotation, found one with "
          "the determinant ",
          Determinant(pose));
  }
  return pose;
}

absl::StatusOr<Affine> Affine::FromQuaternion(
    const std::array<double, 4>& quaternion, const Point& translation) {
  const auto [w, x, y, z] = quaternion;
  const double square = w * w + x * x + y * y + z * z;
  if (std::abs(square - 1) > 0.05)
    return BadInput("expected a unit quaternion, found one of length ",
                    std::sqrt(square));
  const double s = 2 / square;
  return Affine{{{{1 - s * (y * y + z * z), s * (x * y - z * w),
                   s * (x * z + y * w), translation[0]},
                  {s * (x * y + z * w), 1 - s * (x * x + z * z),
                   s * (y * z - x * w), translation[1]},
                  {s * (x * z - y * w), s * (y * z + x * w),
                   1 - s * (x * x + y * y), translation[2]}}}};
}

Affine Affine::operator*(const Affine& right) const {
  Affine product;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column) {
      double sum = column == 3 ? rows[row][3] : 0;
      for (int k = 0; k < 3; ++k) sum += rows[row][k] * right.rows[k][column];
      product.rows[row][column] = sum;
    }
  }
  return product;
}

Affine Affine::Inverse() const {
  Affine inverse;
  const double determinant = Determinant(*this);
  for (int i = 0; i < 9; ++i)
    inverse.rows[i / 3][i % 3] = Cofactor(*this, i % 3, i / 3) / determinant;
  const Point moved = inverse * Column(3);
  for (int row = 0; row < 3; ++row) inverse.rows[row][3] = -moved[row];
  return inverse;
}

double Distance(const Point& a, const Point& b) {
  return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

double Angle(const Affine& a, const Affine& b) {
  // From the chord, which unlike the trace is 0 for equal, inexact rotations.
  double square = 0;
  for (int i = 0; i < 9; ++i)
    square += std::pow(a.rows[i / 3][i % 3] - b.rows[i / 3][i % 3], 2);
  return 2 * std::asin(std::min(std::sqrt(square / 8), 1.0));
}

absl::Status Camera::Check() const {
  constexpr int kLargestSide = 1 << 15;
  if (std::min(size.width, size.height) < 1 ||
      std::max(size.width, size.height) > kLargestSide)
    return BadInput("expected an image size of 1 to ", kLargestSide,
                    " a side, found ", size.width, "x", size.height);
  // Some tools divide them by the image's size.
  if (!(fx > 1 && fy > 1 && std::isfinite(fx + fy + cx + cy)) ||
      (cx > 0 && cx < 1 && cy > 0 && cy < 1))
    return BadInput("expected fx, fy, cx and cy in pixels, found ", fx, ", ",
                    fy, ", ", cx, " and ", cy);
  return absl::OkStatus();
}

Camera Camera::Resized(Size to) const {
  const double across = static_cast<double>(to.width) / size.width;
  const double down = static_cast<double>(to.height) / size.height;
  return {fx * across,
          fy * down,
          (cx + 0.5) * across - 0.5,
          (cy + 0.5) * down - 0.5,
          to,
          distortion};
}

std::array<double, 2> Camera::Pixel(double x, double y) const {
  const auto [k1, k2, p1, p2] = distortion;
  const double square = x * x + y * y;
  const double radial = 1 + square * (k1 + square * k2);
  return {cx + fx * (x * radial + 2 * p1 * x * y + p2 * (square + 2 * x * x)),
          cy + fy * (y * radial + 2 * p2 * x * y + p1 * (square + 2 * y * y))};
}

}  // namespace quintet::tandem
