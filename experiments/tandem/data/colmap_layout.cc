#include <algorithm>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/numbers.h"
#include "data/formats/text_rows.h"
#include "experiments/tandem/data/layouts.h"

namespace quintet::tandem {
namespace {

absl::StatusOr<Camera> ParseCamera(const TextRow& row) {
  // Each model's count of focal lengths, and of distortion terms.
  static constexpr std::tuple<std::string_view, int, int> kModels[] = {
      {"SIMPLE_PINHOLE", 1, 0},
      {"PINHOLE", 2, 0},
      {"SIMPLE_RADIAL", 1, 1},
      {"RADIAL", 1, 2},
      {"OPENCV", 2, 4}};
  RETURN_IF_ERROR(
      row.ExpectFields(4, INT32_MAX, "CAMERA_ID MODEL WIDTH HEIGHT PARAMS[]"));
  for (const auto& [model, focals, terms] : kModels) {
    if (row.fields[1] != model) continue;
    const int count = 4 + focals + terms;
    RETURN_IF_ERROR(row.ExpectFields(
        2 + count, 2 + count, absl::StrCat(2 + count, " fields for ", model)));
    ASSIGN_OR_RETURN(const std::vector<double> v, row.Numbers(2, count));
    const auto side = [](double value) {
      return static_cast<int>(std::clamp(value, 0.0, 1e9));
    };
    // COLMAP puts the first pixel's centre at (0.5, 0.5).
    Camera camera = {v[2],
                     v[1 + focals],
                     v[2 + focals] - 0.5,
                     v[3 + focals] - 0.5,
                     {side(v[0]), side(v[1])}};
    std::copy(v.end() - terms, v.end(), camera.distortion.begin());
    RETURN_IF_ERROR(camera.Check());
    return camera;
  }
  return BadInput(
      "expected the model SIMPLE_PINHOLE, PINHOLE, SIMPLE_RADIAL, RADIAL or "
      "OPENCV, found ",
      row.fields[1].substr(0, 40),
      "; colmap image_undistorter makes PINHOLE images");
}

absl::Status ReadImages(const Path& model, const Path& folder,
                        const absl::flat_hash_map<int64_t, int>& point_index,
                        Scene& scene) {
  std::map<int64_t, Camera> cameras;
  RETURN_IF_ERROR(ReadRows(model / "cameras.txt", [&](const TextRow& row) {
    ASSIGN_OR_RETURN(const int64_t id, row.Integer(0));
    ASSIGN_OR_RETURN(cameras[id], ParseCamera(row));
    return absl::OkStatus();
  }));
  return ReadRows(model / "images.txt", [&](const TextRow& row) {
    // An image's line ends in its file. The line of its points may be empty.
    if (double number = 0; !scene.frames.empty() && row.size() % 3 == 0 &&
                           absl::SimpleAtod(row.fields.back(), &number)) {
      for (int64_t field = 2; field < row.size(); field += 3) {
        ASSIGN_OR_RETURN(const int64_t id, row.Integer(field));
        if (const auto point = point_index.find(id); point != point_index.end())
          scene.frames.back().points.push_back(point->second);
      }
      return absl::OkStatus();
    }
    RETURN_IF_ERROR(row.ExpectFields(
        10, INT32_MAX, "IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME"));
    ASSIGN_OR_RETURN(const std::vector<double> v, row.Numbers(1, 7));
    ASSIGN_OR_RETURN(
        const Affine to_camera,
        Affine::FromQuaternion({v[0], v[1], v[2], v[3]}, {v[4], v[5], v[6]}));
    ASSIGN_OR_RETURN(const int64_t camera, row.Integer(8));
    if (!cameras.contains(camera))
      return BadInput("camera ", camera, " is not in cameras.txt");
    // Results are written under the same name, so it must stay in its folder.
    const Path file = Path(row.Rest(9)).lexically_normal();
    if (file.is_absolute() || *file.begin() == "..")
      return BadInput("expected a file inside the images folder, found ",
                      file.string());
    const std::string name = Path(file).replace_extension();
    const Path depth = folder / "depths" / (name + ".png");
    scene.frames.push_back({name, folder / "images" / file,
                            Exists(depth) ? depth : Path(), cameras[camera],
                            to_camera.Inverse()});
    return absl::OkStatus();
  });
}

// A range around all but the outliers among some depths.
void SetRange(std::vector<double> depths, Frame& frame) {
  std::ranges::sort(depths);
  frame.near = 0.5 * depths[depths.size() / 50];
  frame.far = 1.5 * depths[depths.size() - 1 - depths.size() / 50];
}

absl::Status SetRanges(Scene& scene) {
  constexpr size_t kEnoughPoints = 10;
  std::vector<double> all;
  for (Frame& frame : scene.frames) {
    const Affine to_camera = frame.to_world.Inverse();
    std::vector<double> depths;
    for (const int point : frame.points) {
      if (const double depth = (to_camera * scene.points[point])[2]; depth > 0)
        depths.push_back(depth);
    }
    all.insert(all.end(), depths.begin(), depths.end());
    if (depths.size() >= kEnoughPoints) SetRange(std::move(depths), frame);
  }
  if (all.size() < kEnoughPoints)
    return BadInput(
        "the model has too few points to give a depth range; set "
        "data.range_from_points=false, and data.depth_min and data.depth_max "
        "in its units");
  Frame typical;
  SetRange(std::move(all), typical);
  for (Frame& frame : scene.frames) {
    if (frame.far == 0)
      std::tie(frame.near, frame.far) = std::pair(typical.near, typical.far);
  }
  return absl::OkStatus();
}

}  // namespace

Path FindColmapModel(const Path& folder, std::string_view extension) {
  for (const Path& model : {folder, folder / "sparse", folder / "sparse/0"}) {
    if (Exists(model / absl::StrCat("cameras.", extension))) return model;
  }
  return {};
}

absl::StatusOr<Scene> ReadColmapLayout(const Path& folder,
                                       const DataConfig& config) {
  const Path model = FindColmapModel(folder, "txt");
  if (model.empty()) {
    return BadInput(FindColmapModel(folder, "bin").string(),
                    " is a binary COLMAP model; write it as text beside it, "
                    "with colmap model_converter --output_type TXT");
  }
  Scene scene;
  absl::flat_hash_map<int64_t, int> point_index;
  if (Exists(model / "points3D.txt")) {
    RETURN_IF_ERROR(ReadRows(model / "points3D.txt", [&](const TextRow& row) {
      ASSIGN_OR_RETURN(const int64_t id, row.Integer(0));
      ASSIGN_OR_RETURN(const std::vector<double> v, row.Numbers(1, 3));
      point_index[id] = static_cast<int>(scene.points.size());
      scene.points.push_back({v[0], v[1], v[2]});
      return absl::OkStatus();
    }));
  }
  RETURN_IF_ERROR(ReadImages(model, folder, point_index, scene));
  std::ranges::sort(scene.frames, &NaturallyBefore, &Frame::name);
  if (std::ranges::any_of(scene.frames, [](const Frame& frame) {
        return !frame.depth.empty();
      })) {
    ASSIGN_OR_RETURN(scene.depth_unit, ReadDepthUnit(folder));
  }
  if (config.range_from_points())
    RETURN_IF_ERROR(InContext(model.string(), SetRanges(scene)));
  return scene;
}

}  // namespace quintet::tandem
