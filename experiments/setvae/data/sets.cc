#include "experiments/setvae/data/sets.h"

#include <ATen/ATen.h>
#include <ATen/CPUGeneratorImpl.h>

#include <algorithm>
#include <cmath>

#include "data/random.h"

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

void AssignNewSets(const std::vector<std::string>& ids,
                   const DataConfig& config, DataMemory& memory) {
  const double fraction = config.validation_fraction();
  if (const std::string settings =
          absl::StrCat(fraction, " ", config.split_seed());
      memory.hold_out != settings) {
    memory = {.hold_out = settings, .genes = memory.genes};
  }
  std::vector<uint64_t> fresh;
  for (const std::string& id : ids) {
    if (!memory.trained.contains(HashName(id)) &&
        !memory.held.contains(HashName(id)))
      fresh.push_back(HashName(id));
  }
  const int64_t count = std::ssize(fresh);
  int64_t held = std::llround(fraction * static_cast<double>(count));
  // Data that is all new gets a set on each side.
  if (fresh.size() == ids.size() && fraction > 0)
    held = std::min(std::max<int64_t>(held, 1), count - 1);
  const at::Tensor order = at::randperm(
      count, at::detail::createCPUGenerator(config.split_seed()), at::kLong);
  for (int64_t i = 0; i < count; ++i)
    (i < count - held ? memory.trained : memory.held)
        .insert(fresh[order.data_ptr<int64_t>()[i]]);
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

absl::StatusOr<std::vector<int64_t>> HoldOut(
    const std::vector<std::string>& ids, const SetRequest& request) {
  if (request.split == "test")
    return BadInput(
        "data.split: this data has no test split; expected train, val or all");
  DataMemory forgotten;
  DataMemory& memory = request.memory != nullptr && request.split != "all"
                           ? *request.memory
                           : forgotten;
  AssignNewSets(ids, request.config, memory);
  std::vector<int64_t> chosen;
  for (int64_t index = 0; index < std::ssize(ids); ++index) {
    if (request.split == "all" ||
        memory.held.contains(HashName(ids[index])) == (request.split == "val"))
      chosen.push_back(index);
  }
  if (!chosen.empty() || request.split != "val") return chosen;
  return BadInput(
      request.config.path(), ": of ", ids.size(),
      " set(s), data.validation_fraction leaves none to validate on. "
      "Add sets, or use trainer.validation.enabled=false (train) or "
      "data.split=all (eval, predict)");
}

}  // namespace quintet::setvae
