#include "experiments/tandem/data/scene.h"

#include <set>

#include "data/formats/text_rows.h"
#include "data/hold_out.h"
#include "experiments/tandem/data/layouts.h"
#include "experiments/tandem/data/windows.h"

namespace quintet::tandem {
namespace {

bool IsTum(const Path& folder) { return Exists(folder / "rgb.txt"); }
bool IsTandem(const Path& folder) { return Exists(folder / "camera.txt"); }
bool IsScanNet(const Path& folder) {
  return IsFolder(folder / "color") && IsFolder(folder / "pose");
}

absl::Status CheckWindows(const Scene& scene, bool needs_truth) {
  std::set<std::string_view> names;
  for (const Frame& frame : scene.frames) {
    if (!names.insert(frame.name).second)
      return BadInput("two frames are named ", frame.name);
  }
  if (needs_truth && std::ranges::none_of(scene.frames, &Frame::HasTruth))
    return BadInput(
        "it has no depth images, which train and eval need; predict needs "
        "none");
  if (scene.windows.empty()) {
    return BadInput(
        "its ", scene.frames.size(),
        " posed frames make no window: the camera must move, or with "
        "data.windows=SLIDING span data.views times data.frame_spacing frames");
  }
  std::set<int> used;
  for (const Window& window : scene.windows) {
    const Frame& reference = scene.frames[window.frames[0]];
    if (needs_truth && !reference.HasTruth())
      return BadInput("frame ", reference.name,
                      " is a window's reference, but has no depth image");
    if (needs_truth && !reference.depth.empty() && !Exists(reference.depth))
      return BadInput("there is no ", reference.depth.string());
    for (const int index : window.frames) {
      if (used.insert(index).second && !Exists(scene.frames[index].image))
        return BadInput("there is no ", scene.frames[index].image.string());
    }
  }
  return absl::OkStatus();
}

// Names are split by blanks or lines. A line that names a folder may hold
// blanks.
absl::StatusOr<std::vector<std::string>> ReadSceneList(const Path& list) {
  const Path root = list.parent_path();
  std::vector<std::string> names;
  RETURN_IF_ERROR(ReadRows(list, [&](const TextRow& row) {
    const bool whole = IsFolder(root / row.Rest(0));
    for (const std::string_view name :
         whole ? std::vector{row.Rest(0)} : row.fields) {
      if (!IsFolder(root / name))
        return BadInput("there is no scene ", (root / name).string());
      names.emplace_back(name);
    }
    return absl::OkStatus();
  }));
  if (names.empty()) return BadInput(list.string(), " names no scene");
  return names;
}

absl::StatusOr<std::vector<std::string>> FindScenes(const Path& root) {
  if (IsScene(root)) return std::vector<std::string>{"."};
  std::vector<std::string> names;
  ASSIGN_OR_RETURN(const std::vector<Path> entries, ListFolder(root));
  for (const Path& entry : entries) {
    if (IsScene(entry)) names.push_back(entry.filename());
  }
  if (!names.empty()) return names;
  return BadInput(root.string(),
                  ": expected a scene or a folder of scenes. A scene has "
                  "camera.txt (TANDEM), rgb.txt (TUM RGB-D), "
                  "color/ and pose/ (ScanNet), or cameras.txt, perhaps under "
                  "sparse/ (COLMAP)");
}

// Holds out the last windows. Training sees none of their references.
absl::Status KeepClip(bool held_out, double share, Scene& scene) {
  std::vector<Window>& windows = scene.windows;
  const size_t all = windows.size();
  const auto first =
      windows.end() -
      static_cast<int64_t>(std::ceil(share * static_cast<double>(all)));
  if (held_out) {
    windows.erase(windows.begin(), first);
    return absl::OkStatus();
  }
  std::set<int> references;
  for (auto window = first; window != windows.end(); ++window)
    references.insert(window->frames[0]);
  std::erase_if(windows, [&](const Window& window) {
    return std::ranges::any_of(
        window.frames, [&](int frame) { return references.contains(frame); });
  });
  if (!windows.empty()) return absl::OkStatus();
  return BadInput("the ", all, " windows of ", scene.name,
                  " are too few to hold some out; add scenes, or list them in "
                  "train.txt and val.txt");
}

}  // namespace

bool IsScene(const Path& folder) {
  return IsTum(folder) || IsTandem(folder) || IsScanNet(folder) ||
         !FindColmapModel(folder, "txt").empty() ||
         !FindColmapModel(folder, "bin").empty();
}

absl::StatusOr<Scene> ReadScene(const Path& folder, const DataConfig& config,
                                bool needs_truth) {
  if (!IsScene(folder))
    return BadInput(folder.string(),
                    " has no camera.txt, and is in no other known layout");
  ASSIGN_OR_RETURN(Scene scene,
                   IsTum(folder)       ? ReadTumLayout(folder)
                   : IsTandem(folder)  ? ReadTandemLayout(folder, config)
                   : IsScanNet(folder) ? ReadScanNetLayout(folder)
                                       : ReadColmapLayout(folder, config));
  scene.name = (std::filesystem::absolute(folder) / "")
                   .lexically_normal()
                   .parent_path()
                   .filename();
  for (Frame& frame : scene.frames) {
    if (frame.far == 0)
      std::tie(frame.near, frame.far) =
          std::pair(config.depth_min(), config.depth_max());
  }
  if (scene.windows.empty()) {
    scene.windows =
        config.windows() == DataConfig::SLIDING
            ? SlidingWindows(static_cast<int>(scene.frames.size()), config)
            : WindowsFromPoses(scene.frames, config, needs_truth);
  }
  RETURN_IF_ERROR(InContext(folder.string(), CheckWindows(scene, needs_truth)));
  return scene;
}

absl::StatusOr<std::vector<Scene>> ReadSplit(const Path& root,
                                             const std::string& split,
                                             const DataConfig& config,
                                             uint64_t seed, bool needs_truth) {
  const auto list = [&](const std::string& name) {
    return root / (name.ends_with(".txt") ? name : name + ".txt");
  };
  const bool holds_out =
      (split == "train" || split == "val") && !Exists(list("val"));
  const Path listed = list(holds_out ? "train" : split);
  if (!Exists(listed) && split != "all" && split != "train" && split != "val")
    return BadInput(
        "data.split: expected train, val, all or the name of a list, but there "
        "is no ",
        listed.string());
  ASSIGN_OR_RETURN(std::vector<std::string> names,
                   Exists(listed) ? ReadSceneList(listed) : FindScenes(root));
  if (split == "train" && !holds_out && !Exists(listed)) {
    ASSIGN_OR_RETURN(const std::vector<std::string> validation,
                     ReadSceneList(list("val")));
    std::erase_if(names, [&](const std::string& name) {
      return std::ranges::count(validation, name) > 0;
    });
    if (names.empty())
      return BadInput(list("val").string(), " leaves no scene to train on");
  }
  const bool alone = names.size() == 1;
  if (holds_out && !alone)
    KeepSide(split == "val", config.holdout(), seed, std::identity(), names);
  std::vector<Scene> scenes;
  for (const std::string& name : names) {
    ASSIGN_OR_RETURN(
        scenes.emplace_back(),
        ReadScene(name == "." ? root : root / name, config, needs_truth));
  }
  if (holds_out && alone)
    RETURN_IF_ERROR(KeepClip(split == "val", config.holdout(), scenes[0]));
  return scenes;
}

}  // namespace quintet::tandem
