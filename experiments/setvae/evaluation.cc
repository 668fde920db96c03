#include "experiments/setvae/evaluation.h"

#include <torch/torch.h>

#include "data/formats/npy.h"
#include "data/random.h"
#include "experiments/setvae/metrics/clustering.h"
#include "experiments/setvae/metrics/generation.h"
#include "lib/loggers/console.h"

namespace quintet::setvae {
namespace {

// Clustering compares all pairs of labelled sets.
constexpr int64_t kMostClusteredSets = 5000;

// `count` of `size` indices, in order; 0 for all. Taking the first few would
// miss classes in sorted data.
std::vector<int64_t> Subset(int64_t size, int64_t count) {
  std::vector<int64_t> indices = Random(0, "subset").Permutation(size);
  if (count > 0 && count < size) indices.resize(count);
  std::ranges::sort(indices);
  return indices;
}

std::vector<int64_t> SetsToCompare(int64_t size, const EvalConfig& config) {
  if (config.max_sets() > 0 && config.max_sets() < size) {
    LOG_FIRST_N(WARNING, 1)
        << "generation is scored on " << config.max_sets() << " of " << size
        << " sets; eval.max_sets=0 uses all";
  }
  return Subset(size, config.max_sets());
}

// Also notes their definitions.
std::vector<Distance> Distances(const EvalConfig& config,
                                const Sets& references, Scores& scores) {
  std::vector<Distance> distances = {Distance::kChamfer};
  if (config.emd() == EvalConfig::APPROXIMATE ||
      config.emd() == EvalConfig::BOTH) {
    distances.push_back(Distance::kApproximateEmd);
    const auto radius =
        references[0].var(0, /*unbiased=*/false).sum().sqrt().item<double>();
    if (radius > 3) {
      LOG(WARNING) << "these sets have a radius near " << radius
                   << ", where the approximate EMD leaves points unmatched and "
                      "is far too low; use eval.emd=EXACT";
    }
  }
  if (config.emd() == EvalConfig::EXACT || config.emd() == EvalConfig::BOTH)
    distances.push_back(Distance::kExactEmd);
  for (const Distance distance : distances)
    scores.protocol[Name(distance)] = Definition(distance);
  return distances;
}

void AddGeneration(const Sets& samples, const Sets& references,
                   const std::vector<Distance>& distances, at::Device device,
                   bool verbose, Scores& scores) {
  scores.protocol["generation"] = absl::StrCat(
      samples.size(), " samples against ", references.size(), " references");
  for (const Distance distance : distances) {
    LOG_IF(INFO, verbose) << "Comparing all pairs of "
                          << samples.size() + references.size() << " sets by "
                          << Name(distance) << "...";
    const GenerationScores result =
        ScoreGeneration(AllPairs(distance, references, samples, device),
                        AllPairs(distance, references, device),
                        AllPairs(distance, samples, device));
    for (const auto& [name, value] :
         Metrics{{"mmd", result.mmd},
                 {"mmd_sample", result.mmd_sample},
                 {"cov", result.coverage},
                 {"1nna", result.accuracy},
                 {"1nna_reference", result.reference_accuracy},
                 {"1nna_sample", result.sample_accuracy}}) {
      scores.metrics.emplace_back(absl::StrCat(name, "_", Name(distance)),
                                  value);
    }
  }
  if (references[0].size(1) != 3) return;
  // Beyond the grid, very different sets would fall on the same few nodes.
  if ((at::cat(references).norm(2, 1) > 0.5)
          .to(at::kFloat)
          .mean()
          .item<float>() > 0.25) {
    scores.protocol["jsd"] =
        "left out, because over a quarter of the reference points lie beyond "
        "its grid of radius 0.5";
    return;
  }
  scores.metrics.emplace_back(
      "jsd", JensenShannon(GridCounts(samples), GridCounts(references)));
  scores.protocol["jsd"] =
      "in bits, on the nodes of a 28^3 grid within 0.5 of the origin";
}

void AddClustering(const Inference& inference, const SetDataset& data,
                   Scores& scores) {
  std::vector<int64_t> labelled;
  std::vector<int64_t> labels;
  std::map<std::string, int64_t> classes;
  for (const int64_t index : Subset(data.size(), kMostClusteredSets)) {
    if (data.set(index).label.empty()) continue;
    labelled.push_back(index);
    labels.push_back(classes.try_emplace(data.set(index).label, classes.size())
                         .first->second);
  }
  if (classes.size() < 2 || classes.size() == labelled.size()) return;
  scores.protocol["clustering"] =
      absl::StrCat(labelled.size(), " labelled sets, ", classes.size(),
                   "-means; level 0 is the coarsest");
  const Levels features =
      inference.Reconstruct(data, labelled, /*decode=*/false).features;
  for (size_t level = 0; level < features.size(); ++level) {
    const at::Tensor embeddings = features[level].flatten(1);
    scores.metrics.emplace_back(absl::StrCat("silhouette_level", level),
                                Silhouette(embeddings, labels));
    scores.metrics.emplace_back(
        absl::StrCat("ari_level", level),
        AdjustedRandIndex(labels, KMeans(embeddings, std::ssize(classes))));
  }
}

// One array, if the sets have one size.
absl::Status SaveStack(const Path& path, const Sets& sets) {
  const bool uniform = std::ranges::all_of(sets, [&](const at::Tensor& set) {
    return set.size(0) == sets[0].size(0);
  });
  return uniform ? WriteFile(path, EncodeNpy(at::stack(sets)))
                 : absl::OkStatus();
}

absl::StatusOr<Sets> ReadWhole(const SetVaeConfig& config,
                               const std::string& path, int64_t width) {
  DataConfig source;
  source.set_path(path);
  source.set_mesh_points(config.data().mesh_points());
  source.set_max_points(config.data().max_points());
  source.set_max_eval_points(config.data().max_eval_points());
  ASSIGN_OR_RETURN(SetCollection collection, ReadSets({source, "all"}));
  if (const int64_t found = collection.sets[0].points.size(1);
      width > 0 && found != width) {
    return BadInput(path, ": expected points of width ", width,
                    ", like the references, found ", found);
  }
  ASSIGN_OR_RETURN(const std::unique_ptr<SetDataset> data,
                   SetDataset::Create(std::move(collection), source, {},
                                      /*training=*/false));
  Sets sets;
  for (const int64_t index : SetsToCompare(data->size(), config.eval()))
    sets.push_back(data->set(index).points);
  return sets;
}

}  // namespace

absl::StatusOr<Scores> ScoreModel(const Inference& inference,
                                  const SetDataset& data,
                                  const EvalConfig& config, at::Device device,
                                  const std::optional<Path>& out) {
  Sets references;
  Sets reconstructions =
      inference.Reconstruct(data, FirstIndices(data.size())).sets;
  for (int64_t index = 0; index < data.size(); ++index) {
    references.push_back(data.ToSharedFrame(index, data.set(index).points));
    reconstructions[index] = data.ToSharedFrame(index, reconstructions[index]);
  }
  Scores scores;
  const std::vector<Distance> distances = Distances(config, references, scores);
  for (const Distance distance : distances) {
    const at::Tensor values =
        PairedDistances(distance, reconstructions, references, device);
    const std::string name = absl::StrCat("recon_", Name(distance));
    scores.metrics.emplace_back(name, values.mean().item<double>());
    scores.per_sample.emplace_back(
        name, std::vector(values.data_ptr<double>(),
                          values.data_ptr<double>() + values.numel()));
  }
  AddClustering(inference, data, scores);
  if (!config.generation()) return scores;

  // One sample for each reference, of its size.
  const std::vector<int64_t> chosen = SetsToCompare(data.size(), config);
  Sets compared;
  std::vector<int64_t> sizes;
  for (const int64_t index : chosen)
    sizes.push_back(compared.emplace_back(references[index]).size(0));
  Sets samples =
      inference.Generate(sizes, inference.Keys("sample", std::ssize(sizes)))
          .sets;
  for (size_t i = 0; i < samples.size(); ++i)
    samples[i] = data.ToSharedFrame(chosen[i], samples[i]);
  if (out) {
    RETURN_IF_ERROR(SaveStack(*out / "generated.npy", samples));
    RETURN_IF_ERROR(SaveStack(*out / "references.npy", compared));
  }
  AddGeneration(samples, compared, distances, device, out.has_value(), scores);
  return scores;
}

absl::StatusOr<Scores> ScoreFiles(const SetVaeConfig& config,
                                  at::Device device) {
  const EvalConfig& eval = config.eval();
  ASSIGN_OR_RETURN(
      const Sets references,
      InContext("eval.references", ReadWhole(config, eval.references(), 0)));
  ASSIGN_OR_RETURN(const Sets samples,
                   InContext("eval.samples", ReadWhole(config, eval.samples(),
                                                       references[0].size(1))));
  if (samples.size() != references.size()) {
    LOG(WARNING) << "with " << samples.size() << " samples and "
                 << references.size()
                 << " references, the ideal 1-NNA is not 0.5, and MMD and COV "
                    "are not comparable with published ones";
  }
  Scores scores = {.protocol = {{"samples", eval.samples()},
                                {"references", eval.references()}}};
  AddGeneration(samples, references, Distances(eval, references, scores),
                device, /*verbose=*/true, scores);
  return scores;
}

}  // namespace quintet::setvae
