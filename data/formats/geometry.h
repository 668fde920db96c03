// Point clouds and meshes: .npy, .xyz, .ply and .obj.

#ifndef QUINTET_DATA_FORMATS_GEOMETRY_H_
#define QUINTET_DATA_FORMATS_GEOMETRY_H_

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "data/files.h"

namespace quintet {

struct Geometry {
  // Adds a polygon as a fan of triangles.
  void AddFace(const std::vector<int64_t>& corners);

  at::Tensor points;               // [n, width] float32
  std::vector<int64_t> triangles;  // Three indices each; empty for a cloud.
};

bool IsGeometryFile(const Path& path);

// By extension, in any case. It has at least one point, all finite, and its
// faces' indices are in range.
absl::StatusOr<Geometry> ReadGeometry(const Path& path);

// A point per line, of any width, split by blanks, commas or semicolons. Lines
// before the first point may be titles, column names or the count of points.
absl::StatusOr<Geometry> ParseXyz(std::string_view bytes);
// Vertices and faces; the rest is ignored.
absl::StatusOr<Geometry> ParseObj(std::string_view bytes);
// ASCII or binary: each vertex's x, y and z, and the faces.
absl::StatusOr<Geometry> ParsePly(std::string_view bytes);

// `points` is [n, 3], or [n, 2] for z = 0. `colors`, if defined, is [n, 3]
// uint8.
std::string EncodePly(const at::Tensor& points, const at::Tensor& colors = {});

// [count, 3] points spread evenly over a mesh's area.
absl::StatusOr<at::Tensor> SampleSurface(const Geometry& mesh, int64_t count,
                                         uint64_t key);

}  // namespace quintet

#endif  // QUINTET_DATA_FORMATS_GEOMETRY_H_
