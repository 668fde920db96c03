#include <ATen/ATen.h>

#include "absl/strings/str_replace.h"
#include "data/formats/png.h"
#include "data/testing/status_and_files.h"
#include "experiments/tandem/data/consistency.h"
#include "experiments/tandem/data/frames.h"
#include "experiments/tandem/data/rooms.h"
#include "experiments/tandem/data/window_dataset.h"

namespace quintet::tandem {
namespace {

using absl::StrCat;
using absl::StrFormat;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

const std::vector<RoomFrame>& Frames() {
  static const auto* const kFrames = new std::vector(RenderRoom(1));
  return *kFrames;
}

// w, x, y and z, for a turn that is not near half a circle about any axis.
std::array<double, 4> Quaternion(const Affine& pose) {
  const auto& m = pose.rows;
  const double w = std::sqrt(1 + m[0][0] + m[1][1] + m[2][2]) / 2;
  return {w, (m[2][1] - m[1][2]) / (4 * w), (m[0][2] - m[2][0]) / (4 * w),
          (m[1][0] - m[0][1]) / (4 * w)};
}

class DataTest : public testing::Test {
 protected:
  DataTest() {
    config_.set_width(0);
    config_.set_height(0);
    config_.set_views(3);
  }

  void Write(const std::string& name, std::string_view bytes) const {
    ASSERT_OK(MakeFolders((folder_ / name).parent_path()));
    ASSERT_OK(WriteFile(folder_ / name, bytes));
  }
  static std::string DepthPng(const at::Tensor& depth, double units_per_metre) {
    return EncodePng((depth * units_per_metre).round().to(at::kUInt16));
  }
  absl::StatusOr<Scene> Read(bool needs_truth = true) const {
    return ReadScene(folder_, config_, needs_truth);
  }

  // Expects the scene to hold the room's frames, from `first` on.
  static void ExpectRoom(const Scene& scene, size_t first = 0) {
    ASSERT_EQ(scene.frames.size(), kRoomFrames - first);
    const Frame& frame = scene.frames[11 - first];
    const RoomFrame& want = Frames()[11];
    EXPECT_LT(Distance(frame.to_world * Point{1, 2, 3},
                       want.to_world * Point{1, 2, 3}),
              1e-4);
    EXPECT_EQ(frame.camera.cx, kRoomCamera.cx);
    EXPECT_TRUE(
        ReadFrameImage(frame, kRoomCamera.size, false)->equal(want.image));
    const at::Tensor depth =
        ReadFrameDepth(scene, frame, kRoomCamera.size, false).value();
    EXPECT_LT((depth - want.depth)
                  .abs()
                  .masked_select(depth > 0)
                  .median()
                  .item<float>(),
              0.01);
    EXPECT_EQ(FindDisagreement(scene).value(), std::nullopt);
  }

  const Path folder_ = NewFolder();
  DataConfig config_;
};

TEST_F(DataTest, TuplesTheirScalesAndTheirReference) {
  ASSERT_OK(WriteRoom(folder_, Frames()));
  ExpectRoom(Read().value());
  Write("tuples_dso_optimization_windows.txt",
        "\xEF\xBB\xBF# a comment\r\n\r\n5\t1 2  3 4 5 2.5\r\n");
  Write("tuples_mine.txt", "5 1 2 3 4 5");
  EXPECT_THAT(Read()->windows[0].frames, ElementsAre(4, 1, 2, 3, 5));
  EXPECT_EQ(Read()->windows[0].scale, 1);
  config_.set_ignore_pose_scale(false);
  const Scene scaled = Read().value();
  EXPECT_NEAR(
      Viewpoints(scaled, scaled.windows[0], {8, 8})[0].to_world.rows[0][3],
      2.5 * Frames()[4].to_world.rows[0][3], 1e-6);
  config_.set_tuples_ext("mine");
  EXPECT_THAT(Read()->windows[0].frames, ElementsAre(3, 1, 2, 4, 5));
  config_.set_tuples_ext("typo");
  EXPECT_THAT(Read().status(), IsBadInput("dso_optimization_windows or mine"));
  config_.set_windows(DataConfig::SLIDING);
  config_.set_frame_spacing(6);
  EXPECT_THAT(Read()->windows[0].frames, ElementsAre(6, 0, 12));
}

TEST_F(DataTest, OnlyTheReferenceNeedsDepth) {
  ASSERT_OK(WriteRoom(folder_, Frames()));
  Write("tuples_dso_optimization_windows.txt", "3 1 2 3\n");
  Write("depths/000001.png", "never read");
  config_.set_width(50);
  const Batch batch =
      WindowDataset::Create({Read().value()}, config_, AugmentConfig())
          .value()
          ->Load(std::array{SampleDraw()})
          .value();
  EXPECT_THAT(batch.tensors.at("images").sizes(), ElementsAre(1, 3, 64, 64, 3));
  EXPECT_EQ(batch.counts.at("stage3.pixels"), 50 * 38);
  std::filesystem::remove(folder_ / "depths/000002.png");
  EXPECT_THAT(Read().status(),
              IsBadInput("frame 000002 is a window's reference"));
  std::filesystem::remove_all(folder_ / "depths");
  EXPECT_THAT(Read().status(), IsBadInput("no depth images"));
  ASSERT_OK(Read(/*needs_truth=*/false).status());
}

TEST_F(DataTest, BadFilesNameTheirCause) {
  for (const auto& [name, text, cause] :
       std::vector<std::array<std::string, 3>>{
           {"camera.txt", "0.8 1.1 0.5 0.5 0\n128 96", "in pixels"},
           {"camera.txt", "Pinhole 100 100 64 48 0.9\n128 96", "undistorted"},
           {"poses_gt.txt", "0 1 0 0 0 0 1 0 0 0 0 1 0 1 2 3 1", "transposed"},
           {"poses_gt.txt", "0 2 0 0 0 0 2 0 0 0 0 2 0 0 0 0 1", "a rotation"},
           {"poses_gt.txt", "# first\n0 1 0 0",
            "poses_gt.txt: line 2: expected a frame's number"},
           {"poses_gt.txt",
            "0 1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1\n1 1 0 0 0 0 1 0 0 0 0 1 0 0 0 "
            "0 1",
            "must move"},
           {"depths/scale.txt", "0,001", "one number"},
           {"tuples_dso_optimization_windows.txt", "2 1 99",
            "frame 99 has no pose"}}) {
    ASSERT_OK(WriteRoom(folder_, Frames()));
    Write(name, text);
    EXPECT_THAT(Read().status(), IsBadInput(cause));
  }
}

TEST_F(DataTest, TumPairsByTime) {
  std::string images = "# timestamp filename\n", depths, poses;
  for (int i = 0; i < kRoomFrames; ++i) {
    const double time = 1305031102.175304 + i / 10.0;
    Write(StrFormat("rgb/%f.png", time), EncodePng(Frames()[i].image));
    Write(StrFormat("depth/%d.png", i), DepthPng(Frames()[i].depth, 5000));
    absl::StrAppendFormat(&images, "%f rgb/%f.png\n", time, time);
    absl::StrAppendFormat(&depths, "%f depth/%d.png\n", time + 0.012, i);
    const auto [w, x, y, z] = Quaternion(Frames()[i].to_world);
    if (i > 0)
      absl::StrAppendFormat(&poses, "%f %s %f %f %f %f\n", time - 0.004,
                            absl::StrJoin(Frames()[i].to_world.Column(3), " "),
                            x, y, z, w);
  }
  Write("rgb.txt", images);
  Write("depth.txt", depths);
  Write("groundtruth.txt", poses);
  Write("camera.txt", "104 104 63.5 47.5\n128 96\n");
  ExpectRoom(Read().value(), /*first=*/1);
}

TEST_F(DataTest, ScanNetHasItsOwnDepthCameraAndLosesTrack) {
  const std::vector<RoomFrame> sensor =
      RenderRoom(1, {70, 70, 40, 31, {80, 60}});
  Write("intrinsic/intrinsic_color.txt",
        "104 0 63.5 0\n0 104 47.5 0\n0 0 1 0\n0 0 0 1\n");
  Write("intrinsic/intrinsic_depth.txt",
        "70 0 40 0\n0 70 31 0\n0 0 1 0\n0 0 0 1\n");
  for (int i = 0; i < kRoomFrames; ++i) {
    Write(StrCat("color/", i, ".PNG"), EncodePng(Frames()[i].image));
    Write(StrCat("depth/", i, ".png"), DepthPng(sensor[i].depth, 1000));
    std::string pose;
    for (const auto& row : Frames()[i].to_world.rows)
      absl::StrAppend(&pose, absl::StrJoin(row, " "), "\n");
    Write(StrCat("pose/", i, ".txt"),
          i == 0 ? "-inf -inf -inf -inf\n" : pose + "0 0 0 1\n");
  }
  ExpectRoom(Read().value(), /*first=*/1);
}

TEST_F(DataTest, ColmapPointsGiveTheRangeAndTheTruth) {
  std::string images = "# Two lines an image\n", points;
  int id = 0;
  for (int i = kRoomFrames - 1; i >= 0; --i) {
    const RoomFrame& frame = Frames()[i];
    Write(StrCat("images/my walk/", i, ".png"), EncodePng(frame.image));
    const Affine to_camera = frame.to_world.Inverse();
    absl::StrAppend(
        &images, i + 1, " ", absl::StrJoin(Quaternion(to_camera), " "), " ",
        absl::StrJoin(to_camera.Column(3), " "), " 7 my walk/", i, ".png\n");
    for (int pixel = 0; i > 0 && pixel < 128 * 96; pixel += 53) {
      const int x = pixel % 128, y = pixel / 128;
      const auto z = frame.depth[y][x].item<double>();
      const Point point = Viewpoint{kRoomCamera.Matrix(), frame.to_world}
                              .Projection()
                              .Inverse() *
                          Point{x * z, y * z, z};
      absl::StrAppend(&points, ++id, " ", absl::StrJoin(point, " "),
                      " 0 0 0 0.5\n");
      absl::StrAppend(&images, x, " ", y, " ", id, " 3 3 -1 ");
    }
    images += "\n";
  }
  Write("sparse/0/cameras.bin", "");
  EXPECT_THAT(Read().status(), IsBadInput("model_converter"));
  Write("sparse/0/cameras.txt", "7 SIMPLE_RADIAL 128 96 104 64 48 0\n");
  Write("sparse/0/images.txt", images);
  Write("sparse/0/points3D.txt", points);
  const Scene scene = Read().value();
  ExpectRoom(scene);
  EXPECT_LT(scene.frames[5].near, Frames()[5].depth.min().item<double>());
  EXPECT_NEAR(scene.frames[5].far, 1.5 * Frames()[5].depth.max().item<double>(),
              0.7);
  EXPECT_GT(scene.frames[0].far, 0);

  Write("sparse/0/images.txt",
        absl::StrReplaceAll(images, {{"my walk", "../.."}}));
  EXPECT_THAT(Read().status(), IsBadInput("inside the images folder"));
  Write("sparse/0/cameras.txt", "7 OPENCV_FISHEYE 128 96 1 2 3 4 5 6 7 8\n");
  EXPECT_THAT(Read().status(), IsBadInput("image_undistorter"));
}

TEST_F(DataTest, DistortionIsRemoved) {
  // Each pixel of the distorted image holds its own column.
  Write("ramp.png", EncodePng(at::arange(200, at::kByte).expand({100, 200})));
  const Frame frame = {
      .image = folder_ / "ramp.png",
      .camera = {100, 100, 100, 50, {200, 100}, {-0.2, 0, 0, 0}}};
  EXPECT_EQ(
      ReadFrameImage(frame, {200, 100}, false).value()[50][180][0].item<int>(),
      std::lround(100 + 80 * (1 - 0.2 * 0.64)));
}

TEST_F(DataTest, MistakesInScaleAndConventionAreNamed) {
  ASSERT_OK(WriteRoom(folder_, Frames()));
  const auto after = [&](const std::function<void(Frame&)>& change,
                         double unit = 0.001) {
    Scene scene = Read().value();
    std::ranges::for_each(scene.frames, change);
    scene.depth_unit = unit;
    return FindDisagreement(scene).value();
  };
  EXPECT_THAT(after([](Frame&) {}, 1),
              Optional(HasSubstr("1000 times too large")));
  EXPECT_THAT(after([](Frame&) {}, 0.0002),
              Optional(HasSubstr("times too small")));
  EXPECT_THAT(after([](Frame& f) { f.to_world = f.to_world.Inverse(); }),
              Optional(HasSubstr("world-to-camera")));
  EXPECT_THAT(after([](Frame& f) {
                f.to_world = f.to_world *
                             Affine::FromQuaternion({0, 1, 0, 0}, {}).value();
              }),
              Optional(HasSubstr("OpenGL")));
  EXPECT_THAT(after([](Frame& f) { f.camera.fx = f.camera.fy = 208; }),
              Optional(HasSubstr("focal lengths should be about 0.5")));
  EXPECT_THAT(after([](Frame& f) { f.camera.cx *= 2; }),
              Optional(HasSubstr("principal point")));
}

TEST_F(DataTest, SplitsShareNoTruth) {
  const auto references = [&](const Path& root, const std::string& split,
                              size_t views) {
    std::set<std::string> names;
    const std::vector<Scene> scenes =
        ReadSplit(root, split, config_, 1, true).value();
    for (const Scene& scene : scenes) {
      for (const Window& window : scene.windows) {
        for (size_t view = 0; view < views; ++view)
          names.insert(scene.name + scene.frames[window.frames[view]].name);
      }
    }
    return names;
  };
  for (const char* name : {"a room", "b", "c"})
    ASSERT_OK(WriteRoom(folder_ / name, Frames()));
  for (const Path& root : {folder_, folder_ / "b"}) {
    const std::set<std::string> seen = references(root, "train", 3),
                                held_out = references(root, "val", 1);
    EXPECT_FALSE(seen.empty() || held_out.empty());
    for (const std::string& name : held_out)
      EXPECT_FALSE(seen.contains(name)) << name;
  }
  Write("val.txt", "\r\na room\r\n");
  EXPECT_EQ(references(folder_, "val", 1).size(), kRoomFrames);
  EXPECT_EQ(references(folder_, "train", 1).size(), 2 * kRoomFrames);
  Write("train.txt", "b d\n");
  EXPECT_THAT(ReadSplit(folder_, "train", config_, 1, true).status(),
              IsBadInput("there is no scene"));
}

}  // namespace
}  // namespace quintet::tandem
