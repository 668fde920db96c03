// Cameras and poses. A camera looks along z, with x to the right and y down,
// and integer pixel coordinates are pixel centres.

#ifndef QUINTET_EXPERIMENTS_TANDEM_GEOMETRY_H_
#define QUINTET_EXPERIMENTS_TANDEM_GEOMETRY_H_

#include <array>
#include <span>

#include "absl/status/statusor.h"

namespace quintet::tandem {

using Point = std::array<double, 3>;

// The top three rows of a 4x4 matrix whose last is (0, 0, 0, 1).
struct Affine {
  // A rotation and a translation, as 16 numbers by rows.
  static absl::StatusOr<Affine> FromPose(std::span<const double> matrix);
  // The quaternion is (w, x, y, z), of any length near 1.
  static absl::StatusOr<Affine> FromQuaternion(
      const std::array<double, 4>& quaternion, const Point& translation);

  Affine operator*(const Affine& right) const;
  Point operator*(const Point& p) const {
    const auto dot = [&](const auto& row) {
      return row[0] * p[0] + row[1] * p[1] + row[2] * p[2] + row[3];
    };
    return {dot(rows[0]), dot(rows[1]), dot(rows[2])};
  }
  Affine Inverse() const;
  Point Column(int index) const {
    return {rows[0][index], rows[1][index], rows[2][index]};
  }

  std::array<std::array<double, 4>, 3> rows = {
      {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
};

double Distance(const Point& a, const Point& b);
// Between two poses' orientations, in radians.
double Angle(const Affine& a, const Affine& b);

struct Size {
  bool operator==(const Size&) const = default;

  int width = 0, height = 0;
};

struct Camera {
  absl::Status Check() const;
  Camera Resized(Size to) const;
  Affine Matrix() const {
    return {{{{fx, 0, cx, 0}, {0, fy, cy, 0}, {0, 0, 1, 0}}}};
  }

  bool IsDistorted() const { return distortion != std::array<double, 4>(); }
  // The pixel, with distortion, that sees the point (x, y, 1).
  std::array<double, 2> Pixel(double x, double y) const;

  double fx = 0, fy = 0, cx = 0, cy = 0;
  Size size;
  std::array<double, 4> distortion = {};  // OpenCV's k1, k2, p1 and p2.
};

// A pinhole camera in the world.
struct Viewpoint {
  // Takes a world point to (x z, y z, z).
  Affine Projection() const { return intrinsics * to_world.Inverse(); }

  Affine intrinsics, to_world;
};

}  // namespace quintet::tandem

#endif  // QUINTET_EXPERIMENTS_TANDEM_GEOMETRY_H_
