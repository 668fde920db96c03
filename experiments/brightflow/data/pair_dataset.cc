#include "experiments/brightflow/data/pair_dataset.h"

#include <ATen/ATen.h>

#include "data/formats/flow.h"
#include "data/formats/image.h"
#include "data/random.h"
#include "experiments/brightflow/data/augment.h"

namespace quintet::brightflow {
namespace {

std::string SizeText(const at::Tensor& map, int first_axis) {
  return absl::StrCat(map.size(first_axis + 1), "x", map.size(first_axis));
}

at::Tensor Shrunk(const at::Tensor& frame, int64_t shorter_side) {
  const int64_t own = std::min(frame.size(0), frame.size(1));
  if (shorter_side == 0 || own <= shorter_side) return frame;
  return Resized(frame.unsqueeze(0), frame.size(0) * shorter_side / own,
                 frame.size(1) * shorter_side / own, /*smooths=*/true)[0];
}

}  // namespace

absl::StatusOr<at::Tensor> ReadFrame(const Path& path,
                                     const DataConfig& config) {
  ASSIGN_OR_RETURN(at::Tensor frame, ParseFile(path, ParseImage));
  if (std::min(frame.size(0), frame.size(1)) < kSmallestSide)
    return BadInput(path.string(), ": expected ", kSmallestSide,
                    " pixels or more a side, found ", SizeText(frame, 0));
  if (!config.grayscale()) return frame;
  return (frame * at::tensor({0.299f, 0.587f, 0.114f}))
      .sum(2, /*keepdim=*/true)
      .round_()
      .to(at::kByte)
      .expand_as(frame)
      .contiguous();
}

absl::Status CheckSameSize(const FramePair& pair, const at::Tensor& first,
                           const at::Tensor& second) {
  if (first.sizes() == second.sizes()) return absl::OkStatus();
  return BadInput(pair.second.string(), ": expected the ", SizeText(first, 0),
                  " pixels of ", pair.first.filename().string(), ", found ",
                  SizeText(second, 0));
}

std::vector<std::string> PairDataset::TruthSuffixes() const {
  if (training_ || pairs_[0].truth.empty()) return {};
  if (!pairs_[0].visible_truth.empty()) return {"_occ", "_noc"};
  return {Extension(pairs_[0].truth) == ".png" ? "_occ" : ""};
}

uint64_t PairDataset::Fingerprint() const {
  uint64_t hash = 0;
  std::error_code missing;
  for (const FramePair& pair : pairs_) {
    hash = DeriveKey(hash, pair.name);
    for (const Path& path : {pair.first, pair.second, pair.truth})
      hash = DeriveKey(hash, std::filesystem::file_size(path, missing));
  }
  return hash;
}

absl::StatusOr<at::Tensor> PairDataset::ReadPair(const FramePair& pair) const {
  std::vector<at::Tensor> frames;
  for (const Path* path : {&pair.first, &pair.second}) {
    ASSIGN_OR_RETURN(
        frames.emplace_back(),
        cache_.Get(HashName(path->native()),
                   [&]() -> absl::StatusOr<at::Tensor> {
                     ASSIGN_OR_RETURN(const at::Tensor frame,
                                      ReadFrame(*path, config_.data()));
                     return Shrunk(frame, !TruthSuffixes().empty()
                                              ? 0
                                              : config_.data().shorter_side());
                   }));
  }
  RETURN_IF_ERROR(CheckSameSize(pair, frames[0], frames[1]));
  return at::stack(frames);
}

absl::StatusOr<at::Tensor> PairDataset::ReadTruths(
    const FramePair& pair, const at::Tensor& frames) const {
  std::vector<at::Tensor> flows;
  for (const Path& path : {pair.truth, pair.visible_truth}) {
    if (path.empty()) continue;
    ASSIGN_OR_RETURN(flows.emplace_back(), ParseFile(path, ParseFlow));
    if (SizeText(flows.back(), 1) != SizeText(frames, 1))
      return BadInput(path.string(), ": expected its frames' ",
                      SizeText(frames, 1), " pixels, found ",
                      SizeText(flows.back(), 1));
  }
  return at::stack(flows);
}

absl::StatusOr<Batch> PairDataset::Load(
    std::span<const SampleDraw> samples) const {
  std::vector<Example> examples;
  Batch batch;
  for (size_t i = 0; i < samples.size(); ++i) {
    const FramePair& pair = pairs_[samples[i].index];
    ASSIGN_OR_RETURN(const at::Tensor frames, ReadPair(pair));
    if (training_) {
      examples.push_back(Augment(frames, config_, samples[i].key));
      continue;
    }
    batch.tensors[absl::StrCat("pair/", i)] = frames;
    if (TruthSuffixes().empty()) continue;
    ASSIGN_OR_RETURN(const at::Tensor flows, ReadTruths(pair, frames));
    batch.tensors[absl::StrCat("truth/", i)] = flows;
    for (int kind = 0; kind < flows.size(0); ++kind) {
      const auto known = flows[kind][0].isfinite().sum().item<double>();
      batch.counts[absl::StrCat("pairs/", kind)] += known > 0 ? 1 : 0;
      batch.counts[absl::StrCat("pixels/", kind)] += known;
    }
  }
  return training_ ? Collate(examples) : batch;
}

}  // namespace quintet::brightflow
