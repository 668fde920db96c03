// The layouts of RGB-D sensors: TUM RGB-D and ScanNet.

#include <map>

#include "absl/strings/match.h"
#include "data/formats/image.h"
#include "data/formats/text_rows.h"
#include "experiments/tandem/data/layouts.h"
#include "lib/loggers/console.h"

namespace quintet::tandem {
namespace {

template <class T>
using Timeline = std::map<double, T>;

// The entry within 20 ms of a time, as TUM's own tools pair them, or null.
template <class T>
const T* Nearest(const Timeline<T>& timeline, double time) {
  constexpr double kSeconds = 0.02;
  auto best = timeline.end();
  for (auto entry = timeline.lower_bound(time - kSeconds);
       entry != timeline.end() && entry->first <= time + kSeconds; ++entry) {
    if (best == timeline.end() ||
        std::abs(entry->first - time) < std::abs(best->first - time))
      best = entry;
  }
  return best == timeline.end() ? nullptr : &best->second;
}

absl::StatusOr<Timeline<Path>> ReadFileList(const Path& path) {
  Timeline<Path> files;
  RETURN_IF_ERROR(ReadRows(path, [&](const TextRow& row) {
    RETURN_IF_ERROR(row.ExpectFields(2, INT32_MAX, "a time and a file"));
    ASSIGN_OR_RETURN(const std::vector<double> time, row.Numbers(0, 1));
    return files.emplace(time[0], path.parent_path() / row.Rest(1)).second
               ? absl::OkStatus()
               : BadInput("the time ", row.fields[0], " is listed twice");
  }));
  return files;
}

// Sixteen numbers, on any number of lines. Empty for the infinities that
// ScanNet writes when tracking is lost.
absl::StatusOr<std::vector<double>> ReadMatrix(const Path& path) {
  std::vector<double> values;
  bool lost = false;
  RETURN_IF_ERROR(ReadRows(path, [&](const TextRow& row) {
    lost = lost || absl::StrContainsIgnoreCase(row.fields[0], "inf") ||
           absl::StrContainsIgnoreCase(row.fields[0], "nan");
    if (lost) return absl::OkStatus();
    ASSIGN_OR_RETURN(const std::vector<double> more,
                     row.Numbers(0, row.size()));
    values.insert(values.end(), more.begin(), more.end());
    return absl::OkStatus();
  }));
  if (lost) return std::vector<double>();
  if (values.size() != 16)
    return BadInput(path.string(), ": expected a 4x4 matrix, found ",
                    values.size(), " numbers");
  return values;
}

// ScanNet's files do not state the size that they are for.
absl::StatusOr<Camera> ReadIntrinsics(const Path& path,
                                      const Path& image_path) {
  ASSIGN_OR_RETURN(std::vector<double> matrix, ReadMatrix(path));
  ASSIGN_OR_RETURN(const at::Tensor image, ParseFile(image_path, ParseImage));
  matrix.resize(16);
  const Camera camera = {
      matrix[0],
      matrix[5],
      matrix[2],
      matrix[6],
      {static_cast<int>(image.size(1)), static_cast<int>(image.size(0))}};
  RETURN_IF_ERROR(InContext(path.string(), camera.Check()));
  return camera;
}

void WarnOfUnposed(const Path& folder, size_t posed, size_t all) {
  if (posed < all)
    LOG(WARNING) << folder.string() << ": " << all - posed << " of " << all
                 << " images have no pose, and are left out";
}

}  // namespace

absl::StatusOr<Scene> ReadTumLayout(const Path& folder) {
  Scene scene = {.depth_unit = 1.0 / 5000};
  Camera camera = {525, 525, 319.5, 239.5, {640, 480}};
  if (Exists(folder / "camera.txt")) {
    ASSIGN_OR_RETURN(camera, ReadCameraFile(folder / "camera.txt"));
  } else {
    LOG(INFO)
        << folder.string()
        << " has no camera.txt, so it takes the Kinect's default intrinsics";
  }
  ASSIGN_OR_RETURN(const Timeline<Path> images,
                   ReadFileList(folder / "rgb.txt"));
  Timeline<Path> depths;
  if (Exists(folder / "depth.txt")) {
    ASSIGN_OR_RETURN(depths, ReadFileList(folder / "depth.txt"));
  }
  Timeline<Affine> poses;
  RETURN_IF_ERROR(ReadRows(folder / "groundtruth.txt", [&](const TextRow& row) {
    RETURN_IF_ERROR(row.ExpectFields(8, 8, "time tx ty tz qx qy qz qw"));
    ASSIGN_OR_RETURN(const std::vector<double> v, row.Numbers(0, 8));
    ASSIGN_OR_RETURN(
        poses[v[0]],
        Affine::FromQuaternion({v[7], v[4], v[5], v[6]}, {v[1], v[2], v[3]}));
    return absl::OkStatus();
  }));
  for (const auto& [time, image] : images) {
    const Path* depth = Nearest(depths, time);
    if (const Affine* pose = Nearest(poses, time))
      scene.frames.push_back({image.stem(), image,
                              depth != nullptr ? *depth : Path(), camera,
                              *pose});
  }
  WarnOfUnposed(folder, scene.frames.size(), images.size());
  return scene;
}

absl::StatusOr<Scene> ReadScanNetLayout(const Path& folder) {
  Scene scene = {.depth_unit = 0.001};
  ASSIGN_OR_RETURN(std::vector<Path> images, ListFolder(folder / "color"));
  std::erase_if(images, std::not_fn(&IsImageFile));
  if (images.empty())
    return BadInput((folder / "color").string(), " has no images");
  std::ranges::sort(images, &NaturallyBefore, [](const Path& path) {
    return std::string_view(path.native());
  });
  ASSIGN_OR_RETURN(
      const Camera camera,
      ReadIntrinsics(folder / "intrinsic/intrinsic_color.txt", images[0]));
  for (const Path& image : images) {
    const std::string name = image.stem();
    const Path pose_file = folder / "pose" / (name + ".txt");
    if (!Exists(pose_file)) continue;
    ASSIGN_OR_RETURN(const std::vector<double> matrix, ReadMatrix(pose_file));
    if (matrix.empty()) continue;
    ASSIGN_OR_RETURN(const Affine pose,
                     InContext(pose_file.string(), Affine::FromPose(matrix)));
    const Path depth = folder / "depth" / (name + ".png");
    scene.frames.push_back(
        {name, image, Exists(depth) ? depth : Path(), camera, pose});
    if (!scene.depth_camera && Exists(depth)) {
      ASSIGN_OR_RETURN(
          scene.depth_camera,
          ReadIntrinsics(folder / "intrinsic/intrinsic_depth.txt", depth));
    }
  }
  WarnOfUnposed(folder, scene.frames.size(), images.size());
  return scene;
}

}  // namespace quintet::tandem
