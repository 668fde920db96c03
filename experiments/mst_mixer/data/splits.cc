#include "experiments/mst_mixer/data/splits.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "absl/crc/crc32c.h"

namespace quintet::mst_mixer {
namespace {

using Names = std::vector<std::string>;

Names SplitNames(const DataConfig& config, bool is_table,
                 const std::string& split) {
  if (is_table) return {split + ".csv"};
  const auto official = [&](int dstc) {
    return absl::StrCat(split == "val" ? "valid" : split, "_set4DSTC", dstc,
                        "-AVSD.json");
  };
  Names names = {official(config.dstc()), split + ".json"};
  // The challenges share their training and validation dialogs.
  if (split != "test")
    names.insert(names.end(), {official(7), official(8), official(10)});
  return names;
}

// Also looks where the original's checkout keeps them.
std::optional<Path> Find(const Path& folder, const Names& names) {
  for (const char* below : {"", "raw_data", "annotations"}) {
    for (const std::string& name : names) {
      if (Exists(folder / below / name)) return folder / below / name;
    }
  }
  return std::nullopt;
}

// The videos whose names have the lowest checksums are held out.
absl::Status KeepShare(double fraction, bool held_out, Corpus& corpus) {
  std::set<std::pair<uint32_t, std::string>> order;
  for (const Dialog& dialog : corpus.dialogs)
    order.emplace(absl::ComputeCrc32c(dialog.video), dialog.video);
  if (order.size() < 2) {
    return BadInput(corpus.file.string(),
                    " has one video, so none can be held out; add a "
                    "validation file beside it");
  }
  const int64_t count = std::clamp<int64_t>(
      std::llround(fraction * static_cast<double>(order.size())), 1,
      std::ssize(order) - 1);
  std::set<std::string> chosen;
  for (auto video = order.begin(); std::ssize(chosen) < count; ++video)
    chosen.insert(video->second);
  std::erase_if(corpus.questions, [&](const Corpus::Question& question) {
    return chosen.contains(corpus.dialogs[question.dialog].video) != held_out;
  });
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Corpus> ReadSplit(const DataConfig& config, bool is_table,
                                 const std::string& split) {
  const Path root = config.path();
  if (root.empty())
    return BadInput("data.path is missing: give the data set's folder");
  if (!Exists(root)) return BadInput("data.path: there is no ", root.string());
  const bool holds_out =
      split != "test" && !Find(root, SplitNames(config, is_table, "val"));
  const Names names = SplitNames(config, is_table, holds_out ? "train" : split);
  const std::optional<Path> file = IsFolder(root) ? Find(root, names) : root;
  if (!file) {
    return BadInput("data.path: expected ", names[0],
                    is_table ? "" : " or " + names[1], " in ", root.string());
  }
  ASSIGN_OR_RETURN(Corpus corpus, ReadCorpus(*file));
  if (holds_out || split == "train") corpus.Ask(/*every_turn=*/true);
  if (holds_out) {
    RETURN_IF_ERROR(
        KeepShare(config.validation_fraction(), split == "val", corpus));
  }
  return corpus;
}

absl::StatusOr<Corpus> ReadReferences(const DataConfig& config, bool is_table,
                                      const std::string& split) {
  Names names;
  for (const std::string& name : SplitNames(config, is_table, split)) {
    for (const char* ending : {"_multiref.json", "_multiref+reason.json"})
      names.push_back(Path(name).stem().string() + ending);
  }
  const std::optional<Path> file = Find(config.path(), names);
  return file && !config.path().empty() ? ReadCorpus(*file)
                                        : ReadSplit(config, is_table, split);
}

void AttachReferences(const Corpus& references, Corpus& corpus) {
  corpus.file = references.file;
  std::map<std::string, const Turn*> turns;
  for (size_t i = 0; i < references.questions.size(); ++i)
    turns[references.Id(i)] = &references.turn(i);
  for (size_t i = 0; i < corpus.questions.size(); ++i) {
    const auto [dialog, turn] = corpus.questions[i];
    const auto found = turns.find(corpus.Id(i));
    corpus.dialogs[dialog].turns[turn].answers =
        found == turns.end() ? Names() : found->second->answers;
  }
}

}  // namespace quintet::mst_mixer
