// Sets with a file each: ShapeNet's PC15k layout, and plain folders.

#include <ATen/Parallel.h>

#include <algorithm>
#include <map>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "data/formats/geometry.h"
#include "data/formats/npy.h"
#include "data/random.h"
#include "experiments/setvae/data/sets.h"
#include "lib/loggers/console.h"

namespace quintet::setvae {
namespace {

constexpr int kMaxFolderDepth = 16;

struct SetFile {
  Path path;
  std::string id, label;
};

absl::StatusOr<at::Tensor> ReadPoints(const Path& path,
                                      const DataConfig& config) {
  ASSIGN_OR_RETURN(const Geometry geometry, ReadGeometry(path));
  if (geometry.triangles.empty()) return geometry.points;
  return InContext(path.string(),
                   SampleSurface(geometry, config.mesh_points(),
                                 HashName(path.stem().string())));
}

absl::StatusOr<SetCollection> ReadFiles(const std::vector<SetFile>& files,
                                        const DataConfig& config) {
  std::vector<absl::StatusOr<at::Tensor>> points(files.size());
  at::parallel_for(0, std::ssize(files), 1, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end && (i == begin || points[i - 1].ok()); ++i)
      points[i] = ReadPoints(files[i].path, config);
  });
  SetCollection collection;
  for (size_t i = 0; i < files.size(); ++i) {
    RETURN_IF_ERROR(points[i].status());
    collection.sets.push_back({files[i].id, files[i].label, *points[i]});
  }
  return collection;
}

// Adds the geometry files below `folder`. The first folder within it labels
// them.
absl::Status FindFiles(const Path& folder, const Path& root,
                       const std::string& label, int depth,
                       std::vector<SetFile>& files, std::vector<Path>& others) {
  if (depth > kMaxFolderDepth)
    return BadInput(folder.string(), ": folders nest more than ",
                    kMaxFolderDepth, " deep");
  ASSIGN_OR_RETURN(const std::vector<Path> entries, ListFolder(folder));
  for (const Path& entry : entries) {
    const std::string name = entry.filename();
    if (name.starts_with('.') || name == "__MACOSX") continue;
    if (IsFolder(entry)) {
      RETURN_IF_ERROR(FindFiles(entry, root, label.empty() ? name : label,
                                depth + 1, files, others));
    } else if (IsGeometryFile(entry)) {
      files.push_back(
          {entry, entry.lexically_relative(root).replace_extension(), label});
    } else {
      others.push_back(entry);
    }
  }
  return absl::OkStatus();
}

// One set saved in two formats, as `predict` does, counts once.
absl::StatusOr<std::vector<SetFile>> ListFiles(
    const std::vector<std::pair<Path, std::string>>& folders,
    const Path& root) {
  std::vector<SetFile> files;
  std::vector<Path> others;
  for (const auto& [folder, label] : folders)
    RETURN_IF_ERROR(FindFiles(folder, root, label, 0, files, others));
  std::ranges::stable_sort(files, {}, &SetFile::id);
  const size_t found = files.size();
  files.erase(std::ranges::unique(files, {}, &SetFile::id).begin(),
              files.end());
  if (files.size() < found) {
    LOG(INFO) << found - files.size() << " file(s) in " << root.string()
              << " repeat another's name in a later format (.npy, .obj, .ply, "
                 ".xyz), and are not read";
  }
  if (!others.empty()) {
    LOG(WARNING) << others.size() << " file(s) such as " << others[0].string()
                 << " are not .npy, .ply, .xyz or .obj, and are not read";
  }
  return files;
}

absl::StatusOr<SetCollection> ReadOneFile(const Path& path,
                                          const SetRequest& request) {
  at::Tensor stack;
  if (Extension(path) == ".npy") {
    ASSIGN_OR_RETURN(stack, ParseFile(path, ParseNpy));
  }
  if (!stack.defined() || stack.dim() != 3)
    return ReadFiles({{path, path.stem(), ""}}, request.config);
  stack = stack.to(at::kFloat);
  if (stack.numel() == 0 || !stack.isfinite().all().item<bool>())
    return BadInput(path.string(), ": expected sets of finite points");
  ASSIGN_OR_RETURN(const std::vector<int64_t> chosen,
                   HoldOut(stack.size(0), request));
  SetCollection collection;
  for (const int64_t index : chosen)
    collection.sets.push_back(
        {absl::StrCat(path.stem().string(), "-", index), "", stack[index]});
  return collection;
}

std::string Synset(const std::string& category) {
  const std::map<std::string, std::string> known = {
      {"airplane", "02691156"}, {"car", "02958343"}, {"chair", "03001627"}};
  return known.contains(category) ? known.at(category) : category;
}

}  // namespace

absl::StatusOr<SetCollection> ReadShapeNet(const SetRequest& request) {
  const Path root = request.config.path();
  std::vector<Path> categories;
  for (const std::string& category : request.config.categories())
    categories.push_back(root / Synset(category));
  if (categories.empty()) {
    ASSIGN_OR_RETURN(categories, ListFolder(root));
    std::erase_if(categories, [](const Path& entry) {
      return !IsFolder(entry) || entry.filename().string().starts_with('.');
    });
  }
  std::vector<std::pair<Path, std::string>> folders;
  for (const Path& category : categories) {
    const size_t before = folders.size();
    for (const std::string split : {"train", "val", "test"}) {
      if ((request.split == split || request.split == "all") &&
          IsFolder(category / split))
        folders.emplace_back(category / split, category.filename());
    }
    if (folders.size() == before) {
      return BadInput("data.path: expected the folder ",
                      (category / request.split).string(),
                      ", as in ROOT/SYNSET/SPLIT/ID.npy. For a plain folder, "
                      "use --config=shapes");
    }
  }
  ASSIGN_OR_RETURN(const std::vector<SetFile> files, ListFiles(folders, root));
  return ReadFiles(files, request.config);
}

absl::StatusOr<SetCollection> ReadShapeFolder(const SetRequest& request) {
  const Path root = request.config.path();
  if (!IsFolder(root)) return ReadOneFile(root, request);
  std::vector<std::pair<Path, std::string>> folders;
  const bool has_splits = IsFolder(root / "train");
  // With train/ but no val/, validation sets are held out of train/.
  const bool holds_out =
      !has_splits || (!IsFolder(root / "val") &&
                      (request.split == "train" || request.split == "val"));
  for (const std::string split : {"train", "val", "test"}) {
    const bool wanted = holds_out
                            ? split == "train"
                            : request.split == split || request.split == "all";
    if (has_splits && wanted && IsFolder(root / split))
      folders.emplace_back(root / split, "");
  }
  if (!has_splits) folders.emplace_back(root, "");
  ASSIGN_OR_RETURN(const std::vector<SetFile> files, ListFiles(folders, root));
  if (files.empty())
    return BadInput(root.string(),
                    ": found no .npy, .ply, .xyz or .obj file for the split '",
                    request.split, "'");
  if (!holds_out) return ReadFiles(files, request.config);
  ASSIGN_OR_RETURN(const std::vector<int64_t> chosen,
                   HoldOut(std::ssize(files), request));
  std::vector<SetFile> part;
  for (const int64_t index : chosen) part.push_back(files[index]);
  return ReadFiles(part, request.config);
}

}  // namespace quintet::setvae
