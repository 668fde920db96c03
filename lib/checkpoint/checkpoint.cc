#include "lib/checkpoint/checkpoint.h"

#include "absl/crc/crc32c.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "data/formats/safetensors.h"
#include "data/formats/torch_file.h"
#include "lib/checkpoint/original.h"
#include "lib/checkpoint/store.h"

namespace quintet {
namespace {

constexpr const char* kModelFile = "model.safetensors";
constexpr const char* kStateFile = "state.safetensors";
constexpr const char* kFormatKey = "quintet_format";
constexpr const char* kChecksumKey = "crc32c";
constexpr std::string_view kAssetPrefix = "asset/";

// Covers the other metadata, then each tensor's name, shape and bytes, both in
// order of name.
std::string Checksum(const Safetensors& file) {
  absl::crc32c_t crc{0};
  for (const auto& [key, value] : file.metadata) {
    if (key != kChecksumKey)
      crc = absl::ExtendCrc32c(crc, absl::StrCat(key, "\n", value, "\n"));
  }
  for (const auto& [name, tensor] :
       std::map(file.tensors.begin(), file.tensors.end())) {
    crc = absl::ExtendCrc32c(
        crc, absl::StrCat(name, "\n", ShapeText(tensor.sizes()), "\n"));
    crc = absl::ExtendCrc32c(crc, BytesOf(tensor.detach().cpu().contiguous()));
  }
  return absl::StrFormat("%08x", static_cast<uint32_t>(crc));
}

absl::Status WritePart(const Path& path, Safetensors file, int64_t step) {
  file.metadata.insert({{"format", "pt"},
                        {kFormatKey, absl::StrCat(kCheckpointFormat)},
                        {"step", absl::StrCat(step)}});
  const std::string checksum = Checksum(file);
  file.metadata[kChecksumKey] = checksum;
  return WriteSafetensors(path, file, Durability::kDurable);
}

absl::StatusOr<Safetensors> ParsePart(std::string_view bytes) {
  ASSIGN_OR_RETURN(Safetensors file, ParseSafetensors(bytes));
  if (!file.metadata.contains(kFormatKey)) return file;
  int format = 0;
  if (absl::SimpleAtoi(file.metadata[kFormatKey], &format) &&
      format > kCheckpointFormat) {
    return absl::FailedPreconditionError(absl::StrCat(
        "it has format ", format,
        ", from a newer Quintet; this one reads up to ", kCheckpointFormat));
  }
  if (const std::string checksum = Checksum(file);
      file.metadata[kChecksumKey] != checksum) {
    return BadInput("it is damaged: its checksum should be ",
                    file.metadata[kChecksumKey], " but is ", checksum);
  }
  return file;
}

absl::StatusOr<Checkpoint> ParseModel(std::string_view bytes) {
  if (LooksLikeTorchFile(bytes)) {
    ASSIGN_OR_RETURN(NamedTensors weights, ParseOriginalWeights(bytes));
    return Checkpoint{.weights = std::move(weights)};
  }
  if (bytes.size() > 8 && bytes[8] != '{')
    return BadInput("expected a safetensors file or one from torch.save");
  ASSIGN_OR_RETURN(Safetensors file, ParsePart(bytes));
  Checkpoint checkpoint = {.weights = std::move(file.tensors)};
  if (!file.metadata.contains(kFormatKey)) return checkpoint;
  checkpoint.experiment = file.metadata["experiment"];
  checkpoint.config = file.metadata["config"];
  if (checkpoint.config.empty() ||
      !absl::SimpleAtoi(file.metadata["step"], &checkpoint.step)) {
    return BadInput("it holds no model; expected ", kModelFile);
  }
  for (const auto& [key, value] : file.metadata) {
    if (key.starts_with(kAssetPrefix))
      checkpoint.assets[key.substr(kAssetPrefix.size())] = value;
  }
  return checkpoint;
}

absl::StatusOr<Checkpoint> ReadFiles(const Path& path, Purpose purpose) {
  const Path model = IsFolder(path) ? path / kModelFile : path;
  ASSIGN_OR_RETURN(Checkpoint checkpoint, ParseFile(model, ParseModel));
  checkpoint.path = path;
  if (purpose == Purpose::kUse || (checkpoint.config.empty() && model == path))
    return checkpoint;
  const Path state_path = model.parent_path() / kStateFile;
  ASSIGN_OR_RETURN(Safetensors state, ParseFile(state_path, ParsePart));
  if (checkpoint.config.empty() || !state.metadata.contains(kFormatKey) ||
      state.metadata["step"] != absl::StrCat(checkpoint.step)) {
    return BadInput(state_path.string(), " does not belong with the ",
                    kModelFile, " beside it");
  }
  checkpoint.optimizer = std::move(state.tensors);
  checkpoint.position = state.metadata["position"];
  return checkpoint;
}

absl::StatusOr<Checkpoint> ReadOnce(const Path& path, Purpose purpose) {
  std::error_code error;
  const Path target = std::filesystem::canonical(path, error);
  if (error) return FileError("read", path, error);
  const Path run = target.filename() == kCheckpointsFolder && IsFolder(target)
                       ? target.parent_path()
                       : target;
  if (!IsFolder(run / kCheckpointsFolder) || Exists(run / kModelFile))
    return ReadFiles(target, purpose);
  const Path best = run / kCheckpointsFolder / "best";
  if (purpose == Purpose::kUse && std::filesystem::is_symlink(best, error))
    return ReadOnce(best, purpose);
  ASSIGN_OR_RETURN(std::optional<Checkpoint> newest,
                   CheckpointStore(run, 0).ReadNewest(purpose));
  if (!newest) return BadInput(path.string(), " has no checkpoint yet");
  return *std::move(newest);
}

}  // namespace

absl::StatusOr<Checkpoint> ReadCheckpoint(const Path& path, Purpose purpose) {
  // A live run may prune the checkpoint between finding and opening it.
  for (int attempts = 5;;) {
    absl::StatusOr<Checkpoint> checkpoint = ReadOnce(path, purpose);
    const bool vanished = checkpoint.status().message().ends_with(
        std::make_error_code(std::errc::no_such_file_or_directory).message());
    if (!vanished || --attempts == 0) return checkpoint;
  }
}

absl::Status WriteCheckpoint(const Path& folder, const Checkpoint& checkpoint) {
  Safetensors model = {
      checkpoint.weights,
      {{"experiment", checkpoint.experiment}, {"config", checkpoint.config}}};
  for (const auto& [name, value] : checkpoint.assets)
    model.metadata[absl::StrCat(kAssetPrefix, name)] = value;
  RETURN_IF_ERROR(
      WritePart(folder / kModelFile, std::move(model), checkpoint.step));
  return WritePart(folder / kStateFile,
                   {checkpoint.optimizer, {{"position", checkpoint.position}}},
                   checkpoint.step);
}

}  // namespace quintet
