#include <map>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "data/formats/image.h"
#include "data/formats/text_rows.h"
#include "experiments/tandem/data/layouts.h"

namespace quintet::tandem {
namespace {

// A folder's images, by the number that each is named for. A JPEG wins over a
// PNG, as in the original.
absl::StatusOr<std::map<int64_t, Path>> NumberedImages(const Path& folder) {
  std::map<int64_t, Path> images;
  ASSIGN_OR_RETURN(const std::vector<Path> paths, ListFolder(folder));
  for (const Path& path : paths) {
    if (int64_t number = 0;
        IsImageFile(path) && absl::SimpleAtoi(path.stem().string(), &number))
      images.emplace(number, path);
  }
  return images;
}

// KIND_CHOICE.txt, or empty if the folder has no file of that kind.
absl::StatusOr<Path> ChooseFile(const Path& folder, const std::string& kind,
                                std::string_view choice,
                                std::string_view field) {
  Path wanted =
      folder /
      absl::StrCat(kind, "_", absl::StripSuffix(choice, ".txt"), ".txt");
  if (Exists(wanted)) return wanted;
  std::vector<std::string> others;
  ASSIGN_OR_RETURN(const std::vector<Path> paths, ListFolder(folder));
  for (const Path& path : paths) {
    if (path.stem().string().starts_with(kind + "_") &&
        path.extension() == ".txt")
      others.push_back(path.stem().string().substr(kind.size() + 1));
  }
  if (others.empty()) return Path();
  return BadInput("there is no ", wanted.string(), "; ", field, " may be ",
                  absl::StrJoin(others, " or "));
}

absl::Status ReadTuples(const Path& path, const DataConfig& config,
                        const std::map<int64_t, int>& index_of, Scene& scene) {
  RETURN_IF_ERROR(ReadRows(path, [&](const TextRow& row) {
    constexpr int kMostViews = 64;
    ASSIGN_OR_RETURN(const int64_t views, row.Integer(0));
    if (views < 2 || views > kMostViews)
      return BadInput("expected a count of 2 to ", kMostViews,
                      " frames first, found ", views);
    if (!scene.windows.empty() && views != std::ssize(scene.windows[0].frames))
      return BadInput("expected ", scene.windows[0].frames.size(),
                      " frames as on the first line, found ", views);
    RETURN_IF_ERROR(row.ExpectFields(
        views + 1, views + 2,
        absl::StrCat("the count, ", views, " frames and perhaps a scale")));
    Window& window = scene.windows.emplace_back();
    for (int64_t view = 0; view < views; ++view) {
      ASSIGN_OR_RETURN(const int64_t number, row.Integer(view + 1));
      if (!index_of.contains(number))
        return BadInput("frame ", number, " has no pose");
      window.frames.push_back(index_of.at(number));
    }
    if (row.size() == views + 2 && !config.ignore_pose_scale()) {
      ASSIGN_OR_RETURN(const std::vector<double> scale,
                       row.Numbers(views + 1, 1));
      if (scale[0] <= 0)
        return BadInput("expected a scale above 0, found ", scale[0]);
      window.scale = scale[0];
    }
    // In DSO's window, the last frame is not yet a keyframe.
    const auto reference =
        window.frames.begin() +
        (path.stem() == "tuples_dso_optimization_windows" ? views - 2
                                                          : views / 2);
    std::rotate(window.frames.begin(), reference, reference + 1);
    return absl::OkStatus();
  }));
  return scene.windows.empty() ? BadInput(path.string(), " has no tuples")
                               : absl::OkStatus();
}

}  // namespace

absl::StatusOr<Camera> ReadCameraFile(const Path& path) {
  Camera camera;
  int rows = 0;
  RETURN_IF_ERROR(ReadRows(path, [&](const TextRow& row) {
    if (++rows == 1) {
      const int first =
          absl::EqualsIgnoreCase(row.fields[0], "pinhole") ? 1 : 0;
      RETURN_IF_ERROR(
          row.ExpectFields(first + 4, first + 5, "[Pinhole] fx fy cx cy 0"));
      ASSIGN_OR_RETURN(const std::vector<double> values,
                       row.Numbers(first, row.size() - first));
      if (values.size() == 5 && values[4] != 0)
        return BadInput(
            "expected undistorted images, whose fifth number is 0, found ",
            values[4]);
      camera = {values[0], values[1], values[2], values[3]};
    } else if (rows == 2) {
      RETURN_IF_ERROR(row.ExpectFields(2, 2, "width height"));
      ASSIGN_OR_RETURN(const int64_t width, row.Integer(0));
      ASSIGN_OR_RETURN(const int64_t height, row.Integer(1));
      camera.size = {
          static_cast<int>(std::clamp<int64_t>(width, 0, INT32_MAX)),
          static_cast<int>(std::clamp<int64_t>(height, 0, INT32_MAX))};
    }
    return absl::OkStatus();
  }));
  if (rows < 2)
    return BadInput(
        path.string(),
        ": expected a line of fx fy cx cy 0 and one of width height");
  RETURN_IF_ERROR(InContext(path.string(), camera.Check()));
  return camera;
}

absl::StatusOr<double> ReadDepthUnit(const Path& folder) {
  const Path path = folder / "depths/scale.txt";
  std::vector<double> numbers;
  RETURN_IF_ERROR(ReadRows(path, [&](const TextRow& row) {
    ASSIGN_OR_RETURN(const std::vector<double> more,
                     row.Numbers(0, row.size()));
    numbers.insert(numbers.end(), more.begin(), more.end());
    return absl::OkStatus();
  }));
  if (numbers.size() != 1 || numbers[0] <= 0)
    return BadInput(
        path.string(),
        ": expected one number above 0, such as 0.001 for millimetres");
  return numbers[0];
}

absl::StatusOr<Scene> ReadTandemLayout(const Path& folder,
                                       const DataConfig& config) {
  Scene scene = {.tandem_layout = true};
  ASSIGN_OR_RETURN(const Camera camera, ReadCameraFile(folder / "camera.txt"));
  ASSIGN_OR_RETURN(auto images, NumberedImages(folder / "images"));
  std::map<int64_t, Path> depths;
  if (IsFolder(folder / "depths")) {
    ASSIGN_OR_RETURN(depths, NumberedImages(folder / "depths"));
  }
  if (!depths.empty()) {
    ASSIGN_OR_RETURN(scene.depth_unit, ReadDepthUnit(folder));
  }

  ASSIGN_OR_RETURN(
      const Path poses_file,
      ChooseFile(folder, "poses", config.pose_ext(), "data.pose_ext"));
  if (poses_file.empty())
    return BadInput(folder.string(), " has no poses_", config.pose_ext(),
                    ".txt");
  std::map<int64_t, Affine> poses;
  RETURN_IF_ERROR(ReadRows(poses_file, [&](const TextRow& row) {
    RETURN_IF_ERROR(row.ExpectFields(
        17, 17, "a frame's number and the 16 values of its pose"));
    ASSIGN_OR_RETURN(const int64_t number, row.Integer(0));
    ASSIGN_OR_RETURN(const std::vector<double> values, row.Numbers(1, 16));
    ASSIGN_OR_RETURN(const Affine pose, Affine::FromPose(values));
    return poses.emplace(number, pose).second
               ? absl::OkStatus()
               : BadInput("frame ", number, " has a pose already");
  }));
  std::map<int64_t, int> index_of;
  for (const auto& [number, pose] : poses) {
    index_of[number] = static_cast<int>(scene.frames.size());
    const std::string name = absl::StrCat(absl::Dec(number, absl::kZeroPad6));
    // A missing image matters only if a window takes it.
    scene.frames.push_back({name,
                            images.contains(number)
                                ? images[number]
                                : folder / "images" / (name + ".jpg"),
                            depths[number], camera, pose});
  }

  if (config.windows() != DataConfig::TUPLES_OR_POSES) return scene;
  ASSIGN_OR_RETURN(
      const Path tuples,
      ChooseFile(folder, "tuples", config.tuples_ext(),
                 "data.windows=POSES needs none, or data.tuples_ext"));
  if (!tuples.empty())
    RETURN_IF_ERROR(ReadTuples(tuples, config, index_of, scene));
  return scene;
}

}  // namespace quintet::tandem
