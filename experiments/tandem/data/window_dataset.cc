#include "experiments/tandem/data/window_dataset.h"

#include <ATen/ATen.h>

#include <numbers>

#include "data/color_jitter.h"
#include "experiments/tandem/data/frames.h"
#include "experiments/tandem/model/loss.h"

namespace quintet::tandem {
namespace {

// The mean along a line through each pixel, with weights that lean to one end.
at::Tensor MotionBlur(const at::Tensor& image, const AugmentConfig& config,
                      Random& random) {
  const double angle =
      config.blur_angle() * (2 * random.Uniform() - 1) * std::numbers::pi / 180;
  const double lean = config.blur_direction() * (2 * random.Uniform() - 1);
  const int64_t reach = config.blur_size() / 2;
  const at::Tensor padded = at::replication_pad2d(
      image.movedim(2, 0).to(at::kFloat), {reach, reach, reach, reach});
  at::Tensor sum = at::zeros({3, image.size(0), image.size(1)});
  for (int64_t step = -reach; step <= reach; ++step) {
    const auto along = static_cast<double>(step);
    sum.add_(padded
                 .narrow(1, reach + std::lround(along * std::sin(angle)),
                         image.size(0))
                 .narrow(2, reach + std::lround(along * std::cos(angle)),
                         image.size(1)),
             (1 + lean * along / static_cast<double>(reach)) /
                 static_cast<double>(2 * reach + 1));
  }
  return sum.round_().clamp_max_(255).to(at::kByte).movedim(0, 2);
}

void Augment(const AugmentConfig& config, uint64_t key,
             std::vector<at::Tensor>& images) {
  Random random(key, "augment");
  if (random.Uniform() < config.jitter_chance()) {
    const ColorJitter jitter(
        {config.jitter(), config.jitter(), config.jitter(), config.hue()},
        random);
    for (at::Tensor& image : images) image = jitter(image);
  }
  for (size_t view = 0; view < images.size(); ++view) {
    if (const double range = config.view_jitter(); range > 0) {
      Random own(DeriveKey(key, config.same_on_views() ? 0 : view),
                 "view jitter");
      images[view] =
          ColorJitter({range, range, range, range}, own)(images[view]);
    }
    if (config.blur_size() > 1 && random.Uniform() < 0.5)
      images[view] = MotionBlur(images[view], config, random);
  }
}

uint64_t CacheKey(int scene, int frame, bool depth) {
  return static_cast<uint64_t>(scene) << 33 |
         static_cast<uint64_t>(frame) << 1 | (depth ? 1 : 0);
}

}  // namespace

Batch Collate(std::span<const Example> examples) {
  std::map<std::string, std::vector<at::Tensor>> parts;
  for (const Example& example : examples) {
    parts["images"].push_back(example.images);
    parts["projections"].push_back(
        at::tensor(StageProjections(example.views)).view({kStages, -1, 3, 4}));
    parts["range"].push_back(
        at::tensor({example.near, example.far}, at::kFloat));
    for (int stage = 0; stage < kStages; ++stage)
      parts[StageName(stage)].push_back(example.truths[stage]);
  }
  Batch batch;
  for (const auto& [name, tensors] : parts)
    batch.tensors[name] = at::stack(tensors);
  batch.counts = CountTruth(TruthsOf(batch));
  return batch;
}

Pyramid TruthsOf(const Batch& batch) {
  return {batch.tensors.at(StageName(0)), batch.tensors.at(StageName(1)),
          batch.tensors.at(StageName(2))};
}

absl::StatusOr<std::unique_ptr<WindowDataset>> WindowDataset::Create(
    std::vector<Scene> scenes, const DataConfig& config,
    std::optional<AugmentConfig> augment) {
  const auto views = [](const Scene& scene) {
    return scene.windows[0].frames.size();
  };
  const auto [fewest, most] = std::ranges::minmax_element(scenes, {}, views);
  if (views(*fewest) != views(*most)) {
    return BadInput("windows have ", views(*most), " views in ", most->name,
                    " but ", views(*fewest), " in ", fewest->name,
                    "; data.windows=POSES data.views=", views(*fewest),
                    " makes them alike");
  }
  auto data = std::make_unique<WindowDataset>(std::move(scenes), config,
                                              std::move(augment));
  for (int64_t index = 0; index < data->size(); ++index) {
    ASSIGN_OR_RETURN(const Pyramid truths, data->ReadTruths(index));
    if (truths.back().any().item<bool>()) return data;
  }
  return BadInput("no true depth lies between data.depth_min (",
                  config.depth_min(), ") and data.depth_max (",
                  config.depth_max(), "); check the depth images' unit");
}

WindowDataset::WindowDataset(std::vector<Scene> scenes,
                             const DataConfig& config,
                             std::optional<AugmentConfig> augment)
    : scenes_(std::move(scenes)),
      config_(config),
      augment_(std::move(augment)),
      size_(ChooseSize(scenes_[0].frames[0].camera.size, config)),
      cache_(config.cache_mb()) {
  for (int scene = 0; scene < std::ssize(scenes_); ++scene) {
    for (const Window& window : scenes_[scene].windows)
      windows_.emplace_back(scene, &window);
  }
}

std::string WindowDataset::SampleId(int64_t index) const {
  const auto [scene, window] = windows_[index];
  return absl::StrCat(scenes_[scene].name, "/",
                      scenes_[scene].frames[window->frames[0]].name);
}

// Of the frames' names, sizes on disk and cameras. A lone scene's own name may
// change when it moves.
uint64_t WindowDataset::Fingerprint() const {
  uint64_t hash = 0;
  std::error_code missing;
  for (const Scene& scene : scenes_) {
    const auto add = [&](double value) {
      hash = DeriveKey(hash, std::bit_cast<uint64_t>(value));
    };
    add(scene.depth_unit);
    for (const Frame& frame : scene.frames) {
      hash = DeriveKey(hash, frame.name);
      for (const Path& path : {frame.image, frame.depth})
        hash = DeriveKey(hash, std::filesystem::file_size(path, missing));
      for (const auto& row : (frame.to_world * frame.camera.Matrix()).rows)
        std::ranges::for_each(row, add);
    }
    for (const Window& window : scene.windows) {
      std::ranges::for_each(window.frames, add);
      add(window.scale);
    }
  }
  return hash;
}

absl::StatusOr<Batch> WindowDataset::Load(
    std::span<const SampleDraw> samples) const {
  std::vector<Example> examples;
  for (const SampleDraw& sample : samples) {
    ASSIGN_OR_RETURN(examples.emplace_back(), Read(sample));
  }
  return Collate(examples);
}

absl::StatusOr<Example> WindowDataset::Read(const SampleDraw& sample) const {
  const auto [scene_index, window] = windows_[sample.index];
  const Scene& scene = scenes_[scene_index];
  std::vector<at::Tensor> images;
  for (const int frame : window->frames) {
    ASSIGN_OR_RETURN(
        images.emplace_back(),
        cache_.Get(CacheKey(scene_index, frame, /*depth=*/false), [&] {
          return ReadFrameImage(scene.frames[frame], size_,
                                ResizesByNearest(scene, config_));
        }));
  }
  if (augment_) Augment(*augment_, sample.key, images);
  std::ranges::transform(images, images.begin(), &PadImage);
  ASSIGN_OR_RETURN(Pyramid truths, ReadTruths(sample.index));
  const Frame& reference = scene.frames[window->frames[0]];
  return Example{at::stack(images), Viewpoints(scene, *window, size_),
                 reference.near, reference.far, std::move(truths)};
}

absl::StatusOr<Pyramid> WindowDataset::ReadTruths(int64_t index) const {
  const auto [scene_index, window] = windows_[index];
  const Scene& scene = scenes_[scene_index];
  const Frame& frame = scene.frames[window->frames[0]];
  const auto read = [&]() -> absl::StatusOr<at::Tensor> {
    ASSIGN_OR_RETURN(
        const at::Tensor depth,
        ReadFrameDepth(scene, frame, size_, ResizesByNearest(scene, config_)));
    return at::pad(
        depth.masked_fill_((depth < frame.near) | (depth > frame.far), 0),
        {0, Padded(size_).width - size_.width, 0,
         Padded(size_).height - size_.height});
  };
  ASSIGN_OR_RETURN(
      const at::Tensor depth,
      cache_.Get(CacheKey(scene_index, window->frames[0], /*depth=*/true),
                 read));
  Pyramid truths;
  for (int stage = 0; stage < kStages; ++stage) {
    const int step = Reduction(stage);
    // Taking every few pixels would lose most of a sparse set of points.
    truths[stage] = frame.depth.empty()
                        ? at::max_pool2d(depth.unsqueeze(0), step)[0]
                        : depth.slice(0, 0, {}, step).slice(1, 0, {}, step);
  }
  return truths;
}

}  // namespace quintet::tandem
