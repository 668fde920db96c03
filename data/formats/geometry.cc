#include "data/formats/geometry.h"

#include <algorithm>
#include <map>

#include "data/formats/npy.h"
#include "data/formats/tensor_bytes.h"
#include "data/random.h"

namespace quintet {
namespace {

absl::StatusOr<Geometry> ParseNpyPoints(std::string_view bytes) {
  ASSIGN_OR_RETURN(const at::Tensor array, ParseNpy(bytes));
  if (array.dim() != 2)
    return BadInput("expected an array of [points, width], found ",
                    ShapeText(array.sizes()));
  return Geometry{array.to(at::kFloat)};
}

using Parser = absl::StatusOr<Geometry> (*)(std::string_view);

Parser ParserFor(const Path& path) {
  const std::string extension = Extension(path);
  if (extension == ".npy") return &ParseNpyPoints;
  if (extension == ".xyz") return &ParseXyz;
  if (extension == ".ply") return &ParsePly;
  return extension == ".obj" ? &ParseObj : nullptr;
}

absl::Status Check(const Geometry& geometry) {
  const at::Tensor& points = geometry.points;
  if (points.numel() == 0) return BadInput("it holds no points");
  const std::span<const float> values(points.data_ptr<float>(), points.numel());
  if (const auto bad = std::ranges::find_if_not(
          values, [](float value) { return std::isfinite(value); });
      bad != values.end()) {
    return BadInput("point ", (bad - values.begin()) / points.size(1) + 1,
                    ": expected finite numbers, found ", *bad);
  }
  for (const int64_t index : geometry.triangles) {
    if (index < 0 || index >= points.size(0))
      return BadInput("a face uses vertex ", index + 1, " of ", points.size(0));
  }
  return absl::OkStatus();
}

}  // namespace

void Geometry::AddFace(const std::vector<int64_t>& corners) {
  for (size_t i = 2; i < corners.size(); ++i)
    triangles.insert(triangles.end(), {corners[0], corners[i - 1], corners[i]});
}

bool IsGeometryFile(const Path& path) { return ParserFor(path) != nullptr; }

absl::StatusOr<Geometry> ReadGeometry(const Path& path) {
  if (!IsGeometryFile(path))
    return BadInput(path.string(),
                    ": expected a .npy, .xyz, .ply or .obj file");
  ASSIGN_OR_RETURN(Geometry geometry, ParseFile(path, ParserFor(path)));
  RETURN_IF_ERROR(InContext(path.string(), Check(geometry)));
  return geometry;
}

absl::StatusOr<at::Tensor> SampleSurface(const Geometry& mesh, int64_t count,
                                         uint64_t key) {
  const at::Tensor corners =
      mesh.points.index_select(0, at::tensor(mesh.triangles)).view({-1, 3, 3});
  const at::Tensor edges =
      (corners.slice(1, 1) - corners.slice(1, 0, 1)).to(at::kDouble);
  const at::Tensor running_area =
      at::linalg_cross(edges.select(1, 0), edges.select(1, 1))
          .norm(2, 1)
          .cumsum(0);
  const std::span<const double> areas(running_area.data_ptr<double>(),
                                      running_area.numel());
  if (!(areas.back() > 0)) return BadInput("its faces have no area");

  Random random(key, "surface");
  at::Tensor points = at::empty({count, 3});
  for (int64_t index = 0; index < count; ++index) {
    const double target = areas.back() *
                          static_cast<double>(random.Below(int64_t{1} << 52)) *
                          0x1p-52;
    const auto face =
        std::min(std::ranges::upper_bound(areas, target) - areas.begin(),
                 std::ssize(areas) - 1);
    const float* corner = corners.data_ptr<float>() + 9 * face;
    // A point of the parallelogram, folded into the triangle.
    float u = random.Uniform();
    float v = random.Uniform();
    if (u + v > 1) std::tie(u, v) = std::pair(1 - u, 1 - v);
    float* point = points.data_ptr<float>() + 3 * index;
    for (int axis = 0; axis < 3; ++axis) {
      point[axis] = corner[axis] + u * (corner[3 + axis] - corner[axis]) +
                    v * (corner[6 + axis] - corner[axis]);
    }
  }
  return points;
}

}  // namespace quintet
