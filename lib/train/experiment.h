// What an experiment gives the shared trainer and programs.

#ifndef QUINTET_LIB_TRAIN_EXPERIMENT_H_
#define QUINTET_LIB_TRAIN_EXPERIMENT_H_

#include <torch/nn/module.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "data/dataset.h"
#include "data/files.h"
#include "lib/checkpoint/checkpoint.h"
#include "lib/config/fields.h"
#include "lib/draw/picture.h"
#include "lib/loggers/logger.h"
#include "lib/train/noise.h"
#include "lib/train/trainer.pb.h"

namespace quintet {

// What a model needs besides its weights and config, such as data statistics,
// classes or a vocabulary. Checkpoints store them.
using Assets = std::map<std::string, std::string>;

struct Progress {
  int64_t step = 0;  // Updates done.
  int64_t epoch = 0;
  bool training = true;
};

// The loss is the sum over terms of weight * (the term summed over the whole
// batch) / (its count in the whole batch). A count of 0 makes the term 0.
struct Term {
  std::string name;
  double weight = 0;  // A term that is only logged has 0, and is detached.
  std::string count;  // An entry of Batch::counts; empty to count samples.
  bool logs_weight = false;  // For a weight that follows a schedule.
};

struct Scores {
  Metrics metrics;
  // Columns of samples.csv, with one value per sample.
  std::vector<std::pair<std::string, std::vector<double>>> per_sample;
  // How the numbers were made, wherever more than one way exists.
  std::map<std::string, std::string> protocol;
};

class Experiment {
 public:
  virtual ~Experiment() = default;

  virtual torch::nn::Module& model() = 0;

  // Opening data fills in the assets that the experiment was not given.
  virtual absl::StatusOr<std::unique_ptr<Dataset>> OpenTrainingData() = 0;
  // Without augmentation. `split` is "val", or what data.split says.
  virtual absl::StatusOr<std::unique_ptr<Dataset>> OpenEvaluationData(
      const std::string& split) = 0;
  virtual Assets assets() const { return {}; }
  // Called when a run starts from no checkpoint, to load published weights.
  virtual absl::Status LoadPretrained() { return absl::OkStatus(); }

  // At most kMaxTerms. They may change with the stage. In evaluation, the
  // weights should not change, because that loss picks the best checkpoint.
  static constexpr int kMaxTerms = 127;
  virtual std::vector<Term> Terms(const Progress& progress) const = 0;

  // [terms, samples]: each term, summed within each sample. It must not wait
  // for the device.
  virtual at::Tensor Forward(const Batch& batch, Noise& noise,
                             const Progress& progress) = 0;

  // Sees each training row of the log, to warn of trouble.
  virtual void Review(const Metrics& /*metrics*/) {}

  // Whether results depend on which samples share a forward pass.
  virtual bool UsesBatchStatistics() const { return false; }

  // For CUDA graphs. Steps replay one graph if their tensors have equal shapes
  // and their stages are equal, so Forward() may depend on nothing else. A
  // loader thread calls PadForGraph() to bring a batch to one of a few shapes.
  virtual int64_t Stage(const Progress& /*progress*/) const { return 0; }
  virtual void PadForGraph(Batch& /*batch*/) const {}

  // The rest are called on one rank, in evaluation mode and without gradients.

  virtual absl::StatusOr<std::vector<Picture>> Draw(const Dataset& /*data*/) {
    return std::vector<Picture>();
  }

  // Metrics beyond the terms. Training asks at each validation, and should get
  // only the cheap ones; `eval` asks with its output folder.
  virtual absl::StatusOr<Scores> Score(const Dataset& /*data*/,
                                       const std::optional<Path>& /*out*/) {
    return Scores();
  }

  // Writes predictions into `out`. `input` is empty for the default data.
  virtual absl::Status Predict(const Path& input, const Path& out) = 0;
};

struct ExperimentDefinition {
  std::string name;
  std::string summary;
  // The embedded folder of its .textproto recipes.
  std::string recipe_folder;
  // A message with the sections `trainer`, `model` and `data`.
  const Config* config_type = nullptr;
  // Checks what the fields' own bounds cannot.
  std::function<absl::Status(const Config&)> check;
  // Builds the model on the CPU, and reads no data.
  std::function<absl::StatusOr<std::unique_ptr<Experiment>>(const Config&,
                                                            const Assets&)>
      create;
  // Optional: `eval` without a checkpoint, for a config that names results to
  // score. Gives nothing for any other config.
  std::function<absl::StatusOr<std::optional<Scores>>(const Config&,
                                                      at::Device)>
      score_files;
  // Optional: adapts another program's checkpoint. It may rename the weights
  // and, if the file describes its model, set `experiment` and `config`.
  std::function<absl::Status(Checkpoint&)> import_original;
};

// ReadCheckpoint(), then the experiment's import if the file is not ours.
inline absl::StatusOr<Checkpoint> ReadCheckpoint(
    const ExperimentDefinition& definition, const Path& path, Purpose purpose) {
  ASSIGN_OR_RETURN(Checkpoint checkpoint, ReadCheckpoint(path, purpose));
  if (checkpoint.config.empty() && definition.import_original)
    RETURN_IF_ERROR(
        InContext(path.string(), definition.import_original(checkpoint)));
  return checkpoint;
}

inline const TrainerConfig& TrainerSection(const Config& config) {
  return google::protobuf::DownCastMessage<TrainerConfig>(
      *Section(config, "trainer"));
}

}  // namespace quintet

#endif  // QUINTET_LIB_TRAIN_EXPERIMENT_H_
