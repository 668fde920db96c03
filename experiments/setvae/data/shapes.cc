// Sets with a file each: ShapeNet's PC15k layout, and plain folders.

#include <ATen/Parallel.h>

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "data/formats/geometry.h"
#include "data/formats/npy.h"
#include "data/formats/tensor_bytes.h"
#include "data/random.h"
#include "experiments/setvae/data/sets.h"
#include "lib/loggers/console.h"

namespace quintet::setvae {
namespace {

constexpr int kMaxFolderDepth = 16;

struct SetFile {
  Path path;
  std::string id;
  // From the folders on its path: one that is named like a split, and the first
  // that is not.
  std::string split, label;
};

// Far from the origin, as survey coordinates are, float32 cannot tell a shape's
// points apart.
absl::Status CheckResolution(const at::Tensor& points) {
  const auto [low, high] = points.aminmax(0);
  const auto extent = (high - low).max().item<float>();
  const auto reach = at::maximum(-low, high).max().item<float>();
  if (extent == 0 || reach < 1e4 * extent) return absl::OkStatus();
  return BadInput("its points span ", extent, " at a distance of ", reach,
                  " from the origin, which float32 cannot resolve; subtract an "
                  "offset first");
}

absl::StatusOr<at::Tensor> ReadPoints(const Path& path,
                                      const SetRequest& request) {
  ASSIGN_OR_RETURN(Geometry geometry, ReadGeometry(path));
  // Normals or colours often follow x, y and z.
  if (request.width == 3 && Extension(path) == ".xyz")
    geometry.points = geometry.points.slice(1, 0, 3).contiguous();
  RETURN_IF_ERROR(InContext(path.string(), CheckResolution(geometry.points)));
  if (geometry.triangles.empty()) return geometry.points;
  return InContext(path.string(),
                   SampleSurface(geometry, request.config.mesh_points(),
                                 HashName(path.stem().string())));
}

absl::StatusOr<SetCollection> ReadFiles(const std::vector<SetFile>& files,
                                        const SetRequest& request) {
  std::vector<absl::StatusOr<at::Tensor>> points(files.size());
  at::parallel_for(0, std::ssize(files), 1, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end && (i == begin || points[i - 1].ok()); ++i)
      points[i] = ReadPoints(files[i].path, request);
  });
  SetCollection collection;
  for (size_t i = 0; i < files.size(); ++i) {
    RETURN_IF_ERROR(points[i].status());
    collection.sets.push_back({files[i].id, files[i].label, *points[i]});
  }
  return collection;
}

SetFile Describe(const Path& path, const Path& root) {
  static const auto* const kSplits = new std::map<std::string, std::string>{
      {"train", "train"}, {"training", "train"}, {"val", "val"},
      {"valid", "val"},   {"validation", "val"}, {"test", "test"},
      {"testing", "test"}};
  Path relative = path.lexically_relative(root);
  SetFile file = {path, relative.replace_extension()};
  for (const Path& folder : relative.parent_path()) {
    const auto split = kSplits->find(absl::AsciiStrToLower(folder.string()));
    if (split != kSplits->end()) {
      file.split = split->second;
    } else if (file.label.empty()) {
      file.label = folder;
    }
  }
  return file;
}

absl::Status FindFiles(const Path& folder, int depth,
                       std::vector<Path>& files) {
  if (depth > kMaxFolderDepth)
    return BadInput(folder.string(), ": folders nest more than ",
                    kMaxFolderDepth, " deep");
  ASSIGN_OR_RETURN(const std::vector<Path> entries, ListFolder(folder));
  for (const Path& entry : entries) {
    const std::string name = entry.filename();
    if (name.starts_with('.') || name == "__MACOSX") continue;
    if (IsFolder(entry)) {
      RETURN_IF_ERROR(FindFiles(entry, depth + 1, files));
    } else {
      files.push_back(entry);
    }
  }
  return absl::OkStatus();
}

// One set saved in two formats, as `predict` does, counts once.
absl::StatusOr<std::vector<SetFile>> ListFiles(const std::vector<Path>& folders,
                                               const Path& root) {
  std::vector<Path> paths;
  for (const Path& folder : folders)
    RETURN_IF_ERROR(FindFiles(folder, 0, paths));
  std::vector<SetFile> files;
  for (const Path& path : paths) {
    if (IsGeometryFile(path)) files.push_back(Describe(path, root));
  }
  const size_t found = files.size();
  if (found < paths.size()) {
    LOG(WARNING) << paths.size() - found << " file(s) such as "
                 << std::ranges::find_if_not(paths, IsGeometryFile)->string()
                 << " are not .npy, .ply, .xyz or .obj, and are not read";
  }
  std::ranges::stable_sort(files, {}, &SetFile::id);
  files.erase(std::ranges::unique(files, {}, &SetFile::id).begin(),
              files.end());
  if (files.size() < found) {
    LOG(INFO) << found - files.size() << " file(s) in " << root.string()
              << " repeat another's name in a later format (.npy, .obj, .ply, "
                 ".xyz), and are not read";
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
    return ReadFiles({{path, path.stem()}}, request);
  stack = stack.to(at::kFloat);
  if (stack.numel() == 0 || !stack.isfinite().all().item<bool>())
    return BadInput(path.string(), ": expected sets of finite points");
  if (request.width == 0 && stack.size(1) <= 3 && stack.size(2) > 16) {
    return BadInput(path.string(), ": expected [sets, points, width], found ",
                    ShapeText(stack.sizes()), "; swap the last two axes");
  }
  std::vector<std::string> ids;
  while (std::ssize(ids) < stack.size(0))
    ids.push_back(absl::StrCat(path.stem().string(), "-", ids.size()));
  ASSIGN_OR_RETURN(const std::vector<int64_t> chosen, HoldOut(ids, request));
  SetCollection collection;
  for (const int64_t index : chosen)
    collection.sets.push_back({ids[index], "", stack[index]});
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
  if (request.config.categories().empty() && categories.size() > 1) {
    LOG_FIRST_N(WARNING, 1) << "using all " << categories.size()
                            << " categories; the published models take one, "
                               "such as data.categories=chair";
  }
  std::vector<Path> folders;
  for (const Path& category : categories) {
    const Path& folder = folders.emplace_back(
        request.split == "all" ? category : category / request.split);
    if (!IsFolder(folder)) {
      return BadInput("data.path: expected the folder ", folder.string(),
                      ", as in ROOT/SYNSET/SPLIT/ID.npy. For a plain folder, "
                      "use --config=shapes");
    }
  }
  ASSIGN_OR_RETURN(const std::vector<SetFile> files, ListFiles(folders, root));
  return ReadFiles(files, request);
}

absl::StatusOr<SetCollection> ReadShapeFolder(const SetRequest& request) {
  const Path root = request.config.path();
  if (!IsFolder(root)) return ReadOneFile(root, request);
  ASSIGN_OR_RETURN(std::vector<SetFile> files, ListFiles({root}, root));
  if (files.empty())
    return BadInput(root.string(), ": found no .npy, .ply, .xyz or .obj file");
  if (request.split == "all") return ReadFiles(files, request);
  // A file in no split's folder trains. Without a val folder, some of those
  // validate.
  const bool holds_out = request.split != "test" &&
                         std::ranges::count(files, "val", &SetFile::split) == 0;
  std::erase_if(files, [&](const SetFile& file) {
    return (file.split.empty() ? "train" : file.split) !=
           (holds_out ? "train" : request.split);
  });
  if (!holds_out || files.empty()) return ReadFiles(files, request);
  std::vector<std::string> ids;
  for (const SetFile& file : files) ids.push_back(file.id);
  ASSIGN_OR_RETURN(const std::vector<int64_t> chosen, HoldOut(ids, request));
  std::vector<SetFile> part;
  for (const int64_t index : chosen) part.push_back(files[index]);
  return ReadFiles(part, request);
}

}  // namespace quintet::setvae
