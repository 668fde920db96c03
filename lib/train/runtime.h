// Where and how a program computes.

#ifndef QUINTET_LIB_TRAIN_RUNTIME_H_
#define QUINTET_LIB_TRAIN_RUNTIME_H_

#include <ATen/core/Tensor.h>

#include <memory>

#include "kernels/common/backend.h"
#include "lib/distributed/world.h"
#include "lib/train/experiment.h"

namespace quintet {

// Applies the config's device, threads and kernels for as long as it lives.
class Runtime {
 public:
  static absl::StatusOr<std::unique_ptr<Runtime>> Start(
      const TrainerConfig& config, const World& world = {});

  Runtime(const TrainerConfig& config, at::Device device);

  at::Device device() const { return device_; }
  TrainerConfig::Precision precision() const { return precision_; }

  // Seeds the first weights, builds the model and moves it to the device.
  absl::StatusOr<std::unique_ptr<Experiment>> Create(
      const ExperimentDefinition& definition, const Config& config,
      const Assets& assets) const;

 private:
  at::Device device_;
  TrainerConfig::Precision precision_;
  kernels::ScopedBackend backend_;
};

// Puts a forward pass in the runtime's precision.
class ScopedPrecision {
 public:
  explicit ScopedPrecision(const Runtime& runtime);
  ScopedPrecision(const ScopedPrecision&) = delete;
  ScopedPrecision& operator=(const ScopedPrecision&) = delete;
  ~ScopedPrecision();

 private:
  at::DeviceType device_;
  bool active_;
};

// Evaluation mode without gradients. Each module's mode is put back after.
class ScopedEvaluation {
 public:
  explicit ScopedEvaluation(torch::nn::Module& model);
  ScopedEvaluation(const ScopedEvaluation&) = delete;
  ScopedEvaluation& operator=(const ScopedEvaluation&) = delete;
  ~ScopedEvaluation();

 private:
  std::vector<std::pair<torch::nn::Module*, bool>> modes_;  // Parents first.
  at::NoGradGuard no_gradients_;
};

// This process's largest resident size so far, in MiB.
double PeakResidentMegabytes();

}  // namespace quintet

#endif  // QUINTET_LIB_TRAIN_RUNTIME_H_
