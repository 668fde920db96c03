#include "data/testing/readers.h"

#include <torch/torch.h>

#include "absl/strings/str_join.h"
#include "data/formats/png.h"
#include "experiments/tandem/data/scene.h"

namespace quintet {
namespace {

Reading ReadAnyScene(const Path& folder) {
  tandem::DataConfig config;
  config.set_views(2);
  ASSIGN_OR_RETURN(const tandem::Scene scene,
                   tandem::ReadScene(folder, config, /*needs_truth=*/true));
  std::string text = absl::StrCat(scene.depth_unit);
  for (const tandem::Frame& frame : scene.frames) {
    absl::StrAppend(
        &text, frame.image.string(), frame.depth.string(), frame.camera.fx,
        frame.far, absl::StrJoin(frame.to_world * tandem::Point{1, 2, 3}, " "));
  }
  for (const tandem::Window& window : scene.windows)
    absl::StrAppend(&text, absl::StrJoin(window.frames, " "), window.scale);
  return text;
}

// A pose at x along the x axis, with `end` after each of its rows.
std::string Pose(int x, std::string_view end) {
  return absl::StrCat("1 0 0 ", x, end, "0 1 0 0", end, "0 0 1 0", end,
                      "0 0 0 1\n");
}

}  // namespace

std::vector<Reader> Readers() {
  const std::string image = EncodePng(at::zeros({32, 32, 3}, at::kByte));
  const std::string depth = EncodePng(at::ones({32, 32}).to(at::kUInt16));
  const std::string camera = "Pinhole 30 30 15.5 15.5 0\n32 32\n";
  const std::string matrix = "30 0 15.5 0\n0 30 15.5 0\n0 0 1 0\n0 0 0 1\n";
  std::vector<Reader> readers;
  const auto add = [&](std::map<std::string, std::string> files,
                       const std::string& images, const std::string& depths) {
    std::vector<std::string> texts;
    for (const auto& [name, text] : files) texts.push_back(name);
    for (const char* name : {"/0.png", "/1.png"}) {
      files[images + name] = image;
      if (!depths.empty()) files[depths + name] = depth;
    }
    AddFolderReaders(files, Reader::kText, texts, ReadAnyScene, readers);
  };
  add({{"camera.txt", camera},
       {"poses_gt.txt", "0 " + Pose(0, " ") + "1 " + Pose(1, " ")},
       {"tuples_" + tandem::DataConfig().tuples_ext() + ".txt", "2 0 1 1.5\n"},
       {"depths/scale.txt", "0.001\n"}},
      "images", "depths");
  add({{"camera.txt", camera},
       {"rgb.txt", "# time file\n1.0 rgb/0.png\n2.0 rgb/1.png\n"},
       {"depth.txt", "1.01 depth/0.png\n2.01 depth/1.png\n"},
       {"groundtruth.txt", "1.0 0 0 0 0 0 0 1\n2.0 1 0 0 0 0 0 1\n"}},
      "rgb", "depth");
  add({{"pose/0.txt", Pose(0, "\n")},
       {"pose/1.txt", Pose(1, "\n")},
       {"intrinsic/intrinsic_color.txt", matrix},
       {"intrinsic/intrinsic_depth.txt", matrix}},
      "color", "depth");
  std::string points, seen;
  for (int id = 1; id <= 12; ++id) {
    absl::StrAppend(&points, id, " 0.1 0.2 ", 2 + 0.25 * id,
                    " 9 9 9 0.5 1 0 2 0\n");
    absl::StrAppend(&seen, "16 16 ", id, id < 12 ? " " : "\n");
  }
  add({{"cameras.txt", "1 SIMPLE_RADIAL 32 32 30 16 16 0.01\n"},
       {"images.txt", "1 1 0 0 0 0 0 0 1 0.png\n" + seen +
                          "2 1 0 0 0 -1 0 0 1 1.png\n" + seen},
       {"points3D.txt", points}},
      "images", "");
  return readers;
}

}  // namespace quintet
