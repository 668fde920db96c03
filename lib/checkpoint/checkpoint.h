// A checkpoint's contents and files. docs/checkpoints.md gives the format.

#ifndef QUINTET_LIB_CHECKPOINT_CHECKPOINT_H_
#define QUINTET_LIB_CHECKPOINT_CHECKPOINT_H_

#include <cstdint>
#include <map>
#include <string>

#include "data/files.h"
#include "data/formats/tensor_bytes.h"

namespace quintet {

constexpr int kCheckpointFormat = 1;

// Another program's file gives only `path` and `weights`.
struct Checkpoint {
  Path path;  // Where it was read from.

  // model.safetensors
  std::string experiment;
  std::string config;  // Protobuf text.
  std::map<std::string, std::string> assets;
  int64_t step = 0;
  NamedTensors weights;

  // state.safetensors
  NamedTensors optimizer;
  std::string position;  // JSON.
};

enum class Purpose : uint8_t {
  kUse,     // The weights alone; of a run folder, its best or else its newest.
  kResume,  // All of it; of a run folder, the newest that can be read.
};

// `path` is a run folder, a checkpoint's folder, a safetensors file or a file
// from torch.save.
absl::StatusOr<Checkpoint> ReadCheckpoint(const Path& path, Purpose purpose);

// Writes both files into a folder that exists, each replacing its old one only
// once it is whole and on disk.
absl::Status WriteCheckpoint(const Path& folder, const Checkpoint& checkpoint);

}  // namespace quintet

#endif  // QUINTET_LIB_CHECKPOINT_CHECKPOINT_H_
