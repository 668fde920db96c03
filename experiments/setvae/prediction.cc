#include "experiments/setvae/prediction.h"

#include <torch/torch.h>

#include "data/formats/csv.h"
#include "data/formats/geometry.h"
#include "data/formats/npy.h"
#include "data/formats/png.h"
#include "experiments/setvae/pictures.h"
#include "lib/loggers/console.h"

namespace quintet::setvae {
namespace {

// Sets are made and written this many at a time, so any number fits in memory.
constexpr int64_t kSetsAtOnce = 256;
constexpr int64_t kSetsInPicture = 32;

Sets FirstFew(const Sets& sets) {
  return {sets.begin(),
          sets.begin() + std::min(kSetsInPicture, std::ssize(sets))};
}

// An id as part of a file name.
std::string SafeName(std::string id) {
  std::ranges::replace_if(
      id,
      [](char letter) {
        return !absl::ascii_isalnum(letter) && letter != '-' && letter != '_';
      },
      '_');
  return id.substr(0, 100);
}

class Predictor {
 public:
  Predictor(const PredictionRequest& request, Path out)
      : request_(request),
        config_(request.config.predict()),
        inference_(request.inference),
        out_(std::move(out)) {}

  absl::Status Check(PredictConfig::Task task) const {
    // Files left by an earlier call would pass for this one's, and are not ours
    // to delete.
    const Path output =
        out_ / (task == PredictConfig::SAMPLE        ? "samples"
                : task == PredictConfig::RECONSTRUCT ? "reconstructions"
                : task == PredictConfig::INTERPOLATE ? "interpolation"
                                                     : "embeddings.csv");
    if (Exists(output))
      return BadInput(output.string(),
                      " already exists; give another --out, or remove it");
    return task == PredictConfig::INTERPOLATE ? Ends(*request_.data).status()
                                              : absl::OkStatus();
  }

  absl::Status Run(PredictConfig::Task task) const {
    switch (task) {
      case PredictConfig::SAMPLE:
        return Sample();
      case PredictConfig::RECONSTRUCT:
        return Reconstruct(*request_.data);
      case PredictConfig::INTERPOLATE:
        return Interpolate(*request_.data);
      default:
        return Embed(*request_.data);
    }
  }

 private:
  absl::Status Sample() const {
    const Statistics* statistics = request_.statistics;
    const Frame frame = statistics == nullptr
                            ? Frame()
                            : statistics->SharedFrame(request_.config.data());
    for (int64_t first = 0; first < config_.count(); first += kSetsAtOnce) {
      const std::vector<uint64_t> keys = inference_.Keys(
          "sample", std::min(kSetsAtOnce, config_.count() - first), first);
      std::vector<int64_t> sizes;
      for (const uint64_t key : keys) sizes.push_back(SampleSize(key));
      const Sets sets = inference_.Generate(sizes, keys).sets;
      for (int64_t i = 0; i < std::ssize(sets); ++i)
        RETURN_IF_ERROR(
            WriteSet("samples", first + i, "", frame.ToData(sets[i])));
      if (first == 0)
        RETURN_IF_ERROR(
            WritePicture("samples", Framing(sets).Grid(FirstFew(sets))));
    }
    LOG(INFO) << "Sampled " << config_.count() << " sets"
              << (request_.config.data().fit_each_set()
                      ? ", each around the origin with a diagonal of about 1."
                      : ".");
    return absl::OkStatus();
  }

  int64_t SampleSize(uint64_t key) const {
    if (config_.points() > 0) return config_.points();
    if (const Statistics* statistics = request_.statistics)
      return statistics->sizes[key % statistics->sizes.size()];
    const int64_t drawn = request_.config.data().max_points();
    return drawn > 0 ? drawn : request_.config.model().max_outputs() / 2 + 1;
  }

  absl::Status Reconstruct(const SetDataset& data) const {
    const int64_t count = request_.given_input
                              ? data.size()
                              : std::min<int64_t>(config_.count(), data.size());
    for (int64_t first = 0; first < count; first += kSetsAtOnce) {
      std::vector<int64_t> indices;
      Sets inputs;
      for (int64_t i = first; i < std::min(first + kSetsAtOnce, count); ++i) {
        inputs.push_back(
            data.set(indices.emplace_back(i * data.size() / count)).points);
      }
      const Sets sets = inference_.Reconstruct(data, indices).sets;
      for (size_t i = 0; i < sets.size(); ++i) {
        RETURN_IF_ERROR(WriteSet("reconstructions", indices[i],
                                 data.SampleId(indices[i]),
                                 data.ToOwnFrame(indices[i], sets[i])));
      }
      if (first == 0)
        RETURN_IF_ERROR(WritePicture(
            "reconstructions",
            Framing(inputs).Pairs(FirstFew(inputs), FirstFew(sets))));
    }
    LOG(INFO) << "Reconstructed " << count << " of " << data.size() << " sets.";
    return absl::OkStatus();
  }

  // The indices of the sets to interpolate between.
  absl::StatusOr<std::array<int64_t, 2>> Ends(const SetDataset& data) const {
    if (data.size() < 2)
      return BadInput("interpolation needs two sets, but the data has one");
    std::array<int64_t, 2> ends = {0, data.size() - 1};
    for (int end = 0; end < config_.between_size(); ++end) {
      for (ends[end] = 0; ends[end] < data.size() &&
                          data.SampleId(ends[end]) != config_.between(end);)
        ++ends[end];
      if (ends[end] == data.size())
        return BadInput("predict.between: no set has the id '",
                        config_.between(end), "'; the first is '",
                        data.SampleId(0),
                        "', and data.split=all reads every set");
    }
    return ends;
  }

  absl::Status Interpolate(const SetDataset& data) const {
    ASSIGN_OR_RETURN(const auto ends, Ends(data));
    const Sets sets =
        inference_.Interpolate(data, ends[0], ends[1], config_.steps());
    for (int64_t step = 0; step < std::ssize(sets); ++step) {
      const double share = static_cast<double>(step) / (config_.steps() - 1);
      RETURN_IF_ERROR(
          WriteSet("interpolation", step, "",
                   at::lerp(data.ToOwnFrame(ends[0], sets[step]),
                            data.ToOwnFrame(ends[1], sets[step]), share)));
    }
    LOG(INFO) << "Interpolated from " << data.SampleId(ends[0]) << " to "
              << data.SampleId(ends[1]) << ".";
    return WritePicture("interpolation", Framing(sets).Grid(FirstFew(sets)));
  }

  absl::Status Embed(const SetDataset& data) const {
    const ModelConfig& model = request_.config.model();
    const int64_t width =
        int64_t{model.z_scales(config_.level())} * model.hidden_dim();
    LOG(INFO) << "Embedding " << data.size() << " sets in " << width
              << " dimensions.";
    return ReplaceFile(
        out_ / "embeddings.csv", Durability::kCached, [&](OutputFile& file) {
          std::string csv = "id,label";
          for (int64_t col = 0; col < width; ++col)
            absl::StrAppend(&csv, ",e", col);
          // One at a time, so that not even rounding depends on the other sets.
          for (int64_t index = 0; index < data.size(); ++index) {
            const at::Tensor embedding =
                inference_.Reconstruct(data, {index}, /*decode=*/false)
                    .features[config_.level()];
            absl::StrAppend(&csv, "\n", CsvCell(data.SampleId(index)), ",",
                            CsvCell(data.set(index).label));
            for (const float value :
                 std::span(embedding.data_ptr<float>(), width))
              absl::StrAppend(&csv, ",", CsvCell(value));
            RETURN_IF_ERROR(file.Write(std::exchange(csv, "")));
          }
          return file.Write("\n");
        });
  }

  Camera Framing(const Sets& sets) const {
    return {request_.config.data(), FirstFew(sets)};
  }

  absl::Status WriteSet(const std::string& folder, int64_t number,
                        const std::string& id, const at::Tensor& points) const {
    RETURN_IF_ERROR(MakeFolders(out_ / folder));
    const std::string stem =
        out_ / folder /
        absl::StrFormat("%05d%s%s", number, id.empty() ? "" : "_",
                        SafeName(id));
    if (config_.ply() && (points.size(1) == 2 || points.size(1) == 3))
      RETURN_IF_ERROR(WriteFile(stem + ".ply", EncodePly(points)));
    return WriteFile(stem + ".npy", EncodeNpy(points));
  }

  absl::Status WritePicture(const std::string& name,
                            const at::Tensor& image) const {
    return WriteFile(out_ / (name + ".png"), EncodePng(image));
  }

  const PredictionRequest& request_;
  const PredictConfig& config_;
  const Inference& inference_;
  Path out_;
};

}  // namespace

bool NeedsData(const PredictConfig& config) {
  return config.tasks().empty() ||
         std::ranges::count(config.tasks(), PredictConfig::SAMPLE) <
             config.tasks_size();
}

DataConfig InputConfig(const DataConfig& training, const Path& input) {
  DataConfig config = training;
  config.set_path(std::filesystem::absolute(input));
  config.set_split("all");
  const std::vector<Path> entries =
      ListFolder(input).value_or(std::vector<Path>{input});
  if (Extension(input) == ".h5ad") {
    config.set_kind(DataConfig::H5AD);
  } else if (std::ranges::any_of(entries, IsGeometryFile)) {
    config.set_kind(DataConfig::FOLDER);
  }
  return config;
}

absl::Status WritePredictions(const PredictionRequest& request,
                              const Path& out) {
  std::set<int> tasks(request.config.predict().tasks().begin(),
                      request.config.predict().tasks().end());
  if (tasks.empty()) {
    if (!request.given_input) tasks.insert(PredictConfig::SAMPLE);
    if (request.data != nullptr)
      tasks.insert({PredictConfig::RECONSTRUCT, PredictConfig::EMBED});
    if (request.data != nullptr && request.data->size() > 1)
      tasks.insert(PredictConfig::INTERPOLATE);
  }
  const Predictor predictor(request, out);
  for (const int task : tasks)
    RETURN_IF_ERROR(predictor.Check(static_cast<PredictConfig::Task>(task)));
  for (const int task : tasks)
    RETURN_IF_ERROR(predictor.Run(static_cast<PredictConfig::Task>(task)));
  return absl::OkStatus();
}

}  // namespace quintet::setvae
