#include "experiments/setvae/data/sets.h"

#include <ATen/ATen.h>
#include <ATen/CPUGeneratorImpl.h>

#include <algorithm>
#include <cmath>

namespace quintet::setvae {
namespace {

absl::StatusOr<SetCollection> ReadByKind(const SetRequest& request) {
  switch (request.config.kind()) {
    case DataConfig::MNIST:
      return ReadMnist(request);
    case DataConfig::MULTI_MNIST:
      return ReadMultiMnist(request);
    case DataConfig::SHAPENET:
      return ReadShapeNet(request);
    case DataConfig::H5AD:
      return ReadCells(request);
    default:
      return ReadShapeFolder(request);
  }
}

}  // namespace

absl::StatusOr<SetCollection> ReadSets(const SetRequest& request) {
  const DataConfig& config = request.config;
  const bool digits = config.kind() == DataConfig::MNIST ||
                      config.kind() == DataConfig::MULTI_MNIST;
  if (config.path().empty() && !(digits && config.sample_digits())) {
    return BadInput(
        "data.path is not set: give the ",
        config.kind() == DataConfig::H5AD ? ".h5ad file" : "data set's folder",
        digits ? ", or data.sample_digits=true for the built-in digits" : "");
  }
  if (!config.path().empty() && !Exists(config.path()))
    return BadInput("data.path: there is no ", config.path());
  ASSIGN_OR_RETURN(SetCollection collection, ReadByKind(request));
  if (collection.sets.empty())
    return BadInput(config.path(), ": the split '", request.split,
                    "' has no sets");
  const int64_t width =
      request.width > 0 ? request.width : collection.sets[0].points.size(1);
  for (const PointSet& set : collection.sets) {
    if (set.points.size(1) != width) {
      return BadInput(
          config.path(), ": set ", set.id, " has ", set.points.size(1),
          " values a point, but ",
          request.width > 0 ? "model.input_dim is " : "the first set has ",
          width);
    }
  }
  return collection;
}

absl::StatusOr<std::vector<int64_t>> HoldOut(int64_t count,
                                             const SetRequest& request) {
  std::vector<int64_t> chosen(count);
  if (request.split == "all") {
    std::iota(chosen.begin(), chosen.end(), 0);
    return chosen;
  }
  if (request.split == "test")
    return BadInput(
        "data.split: this data has no test split; expected train, val or all");
  const double fraction = request.config.validation_fraction();
  const int64_t held =
      fraction == 0 || count < 2
          ? 0
          : std::clamp<int64_t>(
                std::llround(fraction * static_cast<double>(count)), 1,
                count - 1);
  if (held == 0 && request.split == "val") {
    return BadInput(
        request.config.path(), ": of ", count,
        " set(s), data.validation_fraction leaves none to validate on. "
        "Add sets, or use trainer.validation.enabled=false (train) or "
        "data.split=all (eval, predict)");
  }
  const at::Tensor order = at::randperm(
      count, at::detail::createCPUGenerator(request.config.split_seed()),
      at::kLong);
  const int64_t* first = order.data_ptr<int64_t>();
  const bool training = request.split == "train";
  chosen.assign(first + (training ? 0 : count - held),
                first + (training ? count - held : count));
  std::ranges::sort(chosen);
  return chosen;
}

}  // namespace quintet::setvae
