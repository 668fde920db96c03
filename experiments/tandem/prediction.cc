#include "experiments/tandem/prediction.h"

#include <torch/torch.h>

#include <future>

#include "data/formats/png.h"
#include "data/tensor_cache.h"
#include "experiments/tandem/data/frames.h"
#include "experiments/tandem/edge_filter.h"
#include "experiments/tandem/fusion.h"
#include "experiments/tandem/inference.h"
#include "experiments/tandem/pictures.h"
#include "lib/loggers/console.h"

namespace quintet::tandem {
namespace {

// When each depth map can be fused, and when it is no longer needed, so that a
// long scene is never all in memory.
struct Plan {
  explicit Plan(const Scene& scene) {
    std::map<int, int> index_of;  // By reference frame; the first window wins.
    for (const Window& window : scene.windows) {
      if (index_of.emplace(window.frames[0], windows.size()).second)
        windows.push_back(&window);
    }
    neighbours.resize(windows.size());
    fused_after.resize(windows.size());
    uses.assign(windows.size(), 1);
    for (int index = 0; index < std::ssize(windows); ++index) {
      int last = index;
      for (const int frame : windows[index]->frames) {
        const auto other = index_of.find(frame);
        if (other == index_of.end() || other->second == index) continue;
        neighbours[index].push_back(other->second);
        ++uses[other->second];
        last = std::max(last, other->second);
      }
      fused_after[last].push_back(index);
    }
  }

  std::vector<const Window*> windows;
  std::vector<std::vector<int>> neighbours, fused_after;
  std::vector<int> uses;
};

// Writes one window's maps after another, and fuses them.
class SceneWriter {
 public:
  SceneWriter(const Scene& scene, const PredictConfig& config, Path folder)
      : scene_(scene),
        config_(config),
        folder_(std::move(folder)),
        plan_(scene),
        far_(std::ranges::max(scene.frames, {}, &Frame::far).far),
        // Later stages may pass the farthest plane.
        unit_(std::pow(10, std::ceil(std::log10(2 * far_ / UINT16_MAX)))),
        cloud_(config.voxel_size() > 0 ? config.voxel_size() : far_ / 1000),
        maps_(plan_.windows.size()) {}

  const std::vector<const Window*>& windows() const { return plan_.windows; }

  absl::Status Add(int index, const PosedImage& reference,
                   const DepthEstimate& estimate) {
    const auto& [depth, confidence] = estimate;
    const std::string& name =
        scene_.frames[plan_.windows[index]->frames[0]].name;
    if (!depth.isfinite().all().item<bool>())
      return absl::InternalError(absl::StrCat(
          "the depth of frame ", name, " is not finite; check the weights"));
    const auto wide = [](const at::Tensor& values) {
      return values.round().clamp_(0, UINT16_MAX).to(at::kUInt16);
    };
    const auto [near, far] = TypicalRange(depth);
    for (const auto& [part, image] :
         {std::pair("depths", wide(depth / unit_)),
          {"confidence", wide(confidence * UINT16_MAX)},
          {"pictures", ColorDepth(depth, near, far)}}) {
      const Path path = folder_ / part / (name + ".png");
      RETURN_IF_ERROR(MakeFolders(path.parent_path()));
      RETURN_IF_ERROR(WriteFile(path, EncodePng(image)));
    }
    const Affine& k = reference.view.intrinsics;
    absl::StrAppendFormat(&cameras_, "%.9g %.9g %.9g %.9g", k.rows[0][0],
                          k.rows[1][1], k.rows[0][2], k.rows[1][2]);
    for (const auto& row : reference.view.to_world.rows)
      absl::StrAppendFormat(&cameras_, " %.12g %.12g %.12g %.12g", row[0],
                            row[1], row[2], row[3]);
    absl::StrAppend(&cameras_, " 0 0 0 1 ", name, "\n");

    const at::Tensor discarded = FindEdges(depth, config_.discard_percent()) |
                                 (confidence < config_.min_confidence());
    maps_[index] = {depth.masked_fill(discarded, 0), reference.image,
                    reference.view};
    for (const int ready : plan_.fused_after[index]) Fuse(ready);
    return absl::OkStatus();
  }

  absl::Status Finish() {
    RETURN_IF_ERROR(
        WriteFile(folder_ / "depths/scale.txt", absl::StrCat(unit_, "\n")));
    RETURN_IF_ERROR(WriteFile(folder_ / "frames.txt", cameras_));
    RETURN_IF_ERROR(WriteFile(folder_ / "scene.ply", cloud_.Ply()));
    const double kept = kept_ / static_cast<double>(maps_.size());
    LOG(INFO) << absl::StrFormat(
        "%s: %d depth maps; %.0f%% of their pixels pass the filters, and make "
        "%d points",
        scene_.name, maps_.size(), 100 * kept, cloud_.size());
    LOG_IF(WARNING, kept < 0.05)
        << scene_.name
        << ": the depth maps hardly agree. Check that the poses are "
           "camera-to-world, with y down and z "
           "forward, and that the scene lies within data.depth_max";
    return absl::OkStatus();
  }

 private:
  void Fuse(int index) {
    std::vector<const PosedDepth*> others;
    for (const int other : plan_.neighbours[index])
      others.push_back(&maps_[other]);
    kept_ += cloud_.Add(maps_[index], others, config_);
    const auto release = [&](int map) {
      if (--plan_.uses[map] == 0) maps_[map] = {};
    };
    std::ranges::for_each(plan_.neighbours[index], release);
    release(index);
  }

  const Scene& scene_;
  const PredictConfig& config_;
  Path folder_;
  Plan plan_;
  double far_, unit_;
  PointCloud cloud_;
  std::vector<PosedDepth> maps_;
  std::string cameras_ =
      "# fx fy cx cy of the maps, camera-to-world by rows, and the frame\n";
  double kept_ = 0;
};

}  // namespace

absl::Status PredictScene(const CvaMvsNet& model, const Scene& scene, Size size,
                          const TandemConfig& config, const Path& out) {
  SceneWriter writer(scene, config.predict(), out / scene.name);
  Inference inference(model);
  TensorCache images(std::min(config.data().cache_mb(), 256));
  // A GPU goes on while the last window is written. A CPU has no core to spare.
  const std::launch launch = model.parameters()[0].is_cuda()
                                 ? std::launch::async
                                 : std::launch::deferred;
  std::future<absl::Status> written =
      std::async(std::launch::deferred, &absl::OkStatus);
  for (int index = 0; index < std::ssize(writer.windows()); ++index) {
    SetStatusLine(absl::StrCat(scene.name, ": ", index, " of ",
                               writer.windows().size(), " depth maps"));
    const Window& window = *writer.windows()[index];
    const std::vector<Viewpoint> views = Viewpoints(scene, window, size);
    std::vector<PosedImage> frames;
    for (const int frame : window.frames) {
      ASSIGN_OR_RETURN(const at::Tensor image, images.Get(frame, [&] {
        return ReadFrameImage(scene.frames[frame], size,
                              ResizesByNearest(scene, config.data()));
      }));
      frames.push_back({image, views[frames.size()], frame});
    }
    const Frame& reference = scene.frames[window.frames[0]];
    const DepthEstimate estimate =
        inference.Estimate(frames, reference.near, reference.far);
    RETURN_IF_ERROR(written.get());
    written = std::async(launch, &SceneWriter::Add, &writer, index, frames[0],
                         estimate);
  }
  SetStatusLine("");
  RETURN_IF_ERROR(written.get());
  return writer.Finish();
}

}  // namespace quintet::tandem
