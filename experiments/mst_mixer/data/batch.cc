#include "experiments/mst_mixer/data/batch.h"

#include <ATen/ATen.h>

#include <cmath>

namespace quintet::mst_mixer {

at::Tensor SampleRows(const at::Tensor& stream, int64_t rows) {
  // As NumPy's linspace and round, which takes a half to the even side.
  const double step =
      static_cast<double>(stream.size(0) - 1) / std::max(1.0, rows - 1.0);
  std::vector<int64_t> chosen;
  for (int64_t i = 0; i < rows; ++i)
    chosen.push_back(std::llrint(static_cast<double>(i) * step));
  return stream.index_select(0, at::tensor(chosen)).to(at::kFloat);
}

Batch PackBatch(std::span<const Example> examples, int64_t most_nodes,
                bool equal_nodes) {
  const int64_t samples = std::ssize(examples);
  const size_t streams = examples[0].streams.size();
  std::map<std::string, std::vector<int64_t>> lists = {{"offsets", {0}},
                                                       {"answer_offsets", {0}}};
  const auto append = [&](const std::string& prefix, const char* name,
                          const Tokens& tokens) {
    std::ranges::copy(tokens, std::back_inserter(lists[prefix + name]));
    std::vector<int64_t>& positions = lists[prefix + "positions"];
    for (int64_t i = 0; i < std::ssize(tokens); ++i) positions.push_back(i);
    lists[prefix + "offsets"].push_back(std::ssize(positions));
  };
  std::vector<int64_t> fields;
  int64_t longest = most_nodes;
  for (const Example& example : examples) {
    append("", "tokens", example.sequence.tokens);
    longest = std::max(longest, std::ssize(example.sequence.tokens));
    Tokens answer = example.answer;
    answer.push_back(kEndToken);
    std::ranges::copy(answer, std::back_inserter(lists["answer_targets"]));
    std::ranges::rotate(answer, answer.end() - 1);
    append("answer_", "inputs", answer);
    for (const auto& [state, first, candidates] : example.sequence.modalities) {
      fields.insert(fields.end(), {state, first, candidates,
                                   std::min(candidates, most_nodes)});
    }
  }

  Batch batch;
  const std::vector<int64_t>& offsets = lists["offsets"];
  for (size_t stream = 0; stream < streams; ++stream) {
    std::vector<at::Tensor> parts;
    std::vector<int64_t>& rows = lists["feature_rows"];
    for (int64_t sample = 0; sample < samples; ++sample) {
      parts.push_back(examples[sample].streams[stream]);
      const auto& modality = examples[sample].sequence.modalities[stream];
      for (int64_t row = 0; row < modality.candidates; ++row)
        rows.push_back(offsets[sample] + modality.first_candidate + row);
    }
    batch.tensors[absl::StrCat("stream", stream)] = at::cat(parts);
  }
  for (const auto& [name, list] : lists) batch.tensors[name] = at::tensor(list);

  const at::Tensor bounds = batch.tensors["offsets"].unsqueeze(1);
  batch.tensors["row_table"] = at::minimum(
      bounds.slice(0, 0, -1) + at::arange(longest), bounds.slice(0, 1) - 1);
  const at::Tensor modalities = batch.tensors["modalities"] =
      at::tensor(fields).view({samples, -1, 4}).permute({2, 1, 0}).contiguous();
  if (equal_nodes)
    modalities[kNodeCount].copy_(modalities[kNodeCount].amin(1, true));
  batch.counts["tokens"] = static_cast<double>(lists["answer_targets"].size());
  return batch;
}

}  // namespace quintet::mst_mixer
