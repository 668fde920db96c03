// Packs questions into tensors, with no padding.
//
// With B samples, M modalities, R encoder rows and T answer rows:
//
//   tokens, positions     [R]     the sequences, one after another
//   offsets               [B + 1]
//   row_table             [B, S]  each position's row; past the end, the last
//   modalities            [4, M, B]  see ModalityField
//   stream0, stream1 ...  [feature rows, width]
//   feature_rows          where the streams' rows go, stream by stream
//   answer_inputs, answer_targets, answer_positions  [T]
//   answer_offsets        [B + 1]

#ifndef QUINTET_EXPERIMENTS_MST_MIXER_DATA_BATCH_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_DATA_BATCH_H_

#include <ATen/core/Tensor.h>

#include <span>
#include <string>
#include <vector>

#include "data/dataset.h"
#include "experiments/mst_mixer/data/sequence.h"
#include "kernels/common/packed_sets.h"

namespace quintet::mst_mixer {

enum ModalityField : uint8_t {
  kStatePosition,
  kFirstCandidate,
  kCandidateCount,
  kNodeCount,
};

struct Example {
  Sequence sequence;
  std::vector<at::Tensor> streams;  // Each [the sequence's rows, width].
  Tokens answer;                    // Without its end token.
};

// `rows` of a stream's, evenly spread from its first to its last.
at::Tensor SampleRows(const at::Tensor& stream, int64_t rows);

// A modality has at most `most_nodes` nodes. With `equal_nodes`, it has no more
// in any sample than the batch's poorest has candidates.
Batch PackBatch(std::span<const Example> examples, int64_t most_nodes,
                bool equal_nodes);

// `prefix` is "" for the encoder's, or "answer_".
inline kernels::PackedSets SetsOf(const Batch& batch,
                                  const std::string& prefix = "") {
  return {batch.tensors.at(prefix + "offsets"),
          batch.tensors.at(prefix + "positions").numel()};
}

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_DATA_BATCH_H_
