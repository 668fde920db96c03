#include "experiments/brightflow/data/pairs.h"

#include <map>
#include <set>

#include "absl/strings/strip.h"
#include "data/formats/image.h"
#include "data/formats/text_rows.h"
#include "data/generated.h"
#include "data/hold_out.h"
#include "experiments/brightflow/data/video.h"

namespace quintet::brightflow {
namespace {

using Pairs = std::vector<FramePair>;

// A data set's two sides.
struct Sides {
  Pairs train, val;
};

struct Clip {
  std::string name;  // Empty for a lone folder of frames.
  Path source;
};

// Empty for a missing folder.
template <class Filter>
absl::StatusOr<std::vector<Path>> List(const Path& folder, Filter wanted) {
  if (!IsFolder(folder)) return std::vector<Path>();
  ASSIGN_OR_RETURN(std::vector<Path> paths, ListFolder(folder));
  std::erase_if(paths, [&](const Path& path) {
    return path.filename().string().starts_with('.') || !wanted(path);
  });
  std::ranges::sort(paths, &NaturallyBefore, [](const Path& path) {
    return std::string_view(path.native());
  });
  return paths;
}

// Pairs a folder's frames in order. With `numbered_clips`, a frame's clip is
// what comes before the last underscore in its name.
absl::Status AddPairs(const Path& folder, const Path& prefix, size_t gap,
                      bool numbered_clips, Pairs& pairs) {
  ASSIGN_OR_RETURN(const std::vector<Path> frames, List(folder, &IsImageFile));
  const auto clip = [](const Path& frame) {
    return frame.stem().string().substr(0, frame.stem().string().rfind('_'));
  };
  for (size_t i = 0; i + gap < frames.size(); ++i) {
    if (!numbered_clips || clip(frames[i]) == clip(frames[i + gap]))
      pairs.push_back({prefix / frames[i].stem(), frames[i], frames[i + gap]});
  }
  return absl::OkStatus();
}

absl::StatusOr<Sides> ReadSintel(const Path& root, std::string pass) {
  if (pass.empty())
    pass = IsFolder(root / "training/final") || IsFolder(root / "test/final")
               ? "final"
               : "clean";
  if (!IsFolder(root / "training" / pass) && !IsFolder(root / "test" / pass))
    return BadInput("data.sintel_pass: there is no ",
                    (root / "training" / pass).string());
  Sides sides;
  for (const auto& [part, pairs] :
       {std::pair("test", &sides.train), {"training", &sides.val}}) {
    ASSIGN_OR_RETURN(const std::vector<Path> scenes,
                     List(root / part / pass, &IsFolder));
    for (const Path& scene : scenes)
      RETURN_IF_ERROR(AddPairs(scene, scene.filename(), 1,
                               /*numbered_clips=*/false, *pairs));
  }
  for (FramePair& pair : sides.val)
    pair.truth = root / "training/flow" / (pair.name + ".flo");
  return sides;
}

absl::StatusOr<Sides> ReadKitti(const Path& root) {
  Sides sides;
  for (const char* camera : {"image_2", "image_3"})
    RETURN_IF_ERROR(AddPairs(root / "testing" / camera,
                             Path("testing") / camera, 1,
                             /*numbered_clips=*/true, sides.train));
  RETURN_IF_ERROR(AddPairs(root / "training/image_2", "", 1,
                           /*numbered_clips=*/true, sides.val));
  // The multi-view set has 21 frames around each labelled one.
  std::erase_if(sides.val, [](const FramePair& pair) {
    return !pair.name.ends_with("_10");
  });
  for (FramePair& pair : sides.val) {
    pair.truth = root / "training/flow_occ" / (pair.name + ".png");
    if (IsFolder(root / "training/flow_noc"))
      pair.visible_truth = root / "training/flow_noc" / (pair.name + ".png");
  }
  return sides;
}

absl::StatusOr<Sides> ReadHd1k(const Path& root) {
  Sides sides;
  RETURN_IF_ERROR(AddPairs(root / "hd1k_challenge/image_2", "challenge", 1,
                           /*numbered_clips=*/true, sides.train));
  RETURN_IF_ERROR(AddPairs(root / "hd1k_input/image_2", "", 1,
                           /*numbered_clips=*/true, sides.val));
  for (FramePair& pair : sides.val)
    pair.truth = root / "hd1k_flow_gt/flow_occ" / (pair.name + ".png");
  return sides;
}

bool IsFirstOfChairs(const Path& path) {
  return IsImageFile(path) && path.stem().string().ends_with("_img1");
}

absl::StatusOr<Sides> ReadChairs(const PairQuery& query,
                                 const std::vector<Path>& firsts) {
  Pairs all;
  for (const Path& first : firsts) {
    const std::string name(absl::StripSuffix(first.stem().string(), "_img1"));
    all.push_back(
        {name, first,
         first.parent_path() / (name + "_img2" + first.extension().string()),
         first.parent_path() / (name + "_flow.flo")});
  }
  const Path list = query.root / "FlyingChairs_train_val.txt";
  if (!Exists(list)) {
    Sides sides = {all, all};
    KeepSide(/*held_out=*/false, query.config.holdout(), query.seed,
             &FramePair::name, sides.train);
    KeepSide(/*held_out=*/true, query.config.holdout(), query.seed,
             &FramePair::name, sides.val);
    return sides;
  }
  std::vector<int64_t> marks;
  RETURN_IF_ERROR(ReadRows(list, [&](const TextRow& row) {
    ASSIGN_OR_RETURN(marks.emplace_back(), row.Integer(0));
    return row.size() == 1 && (marks.back() == 1 || marks.back() == 2)
               ? absl::OkStatus()
               : BadInput("expected 1 for training or 2 for validation");
  }));
  Sides sides;
  for (const FramePair& pair : all) {
    size_t number = 0;
    if (!absl::SimpleAtoi(pair.name, &number) || number < 1 ||
        number > marks.size())
      return BadInput(list.string(), " has ", marks.size(),
                      " lines, and none for the pair ", pair.name);
    (marks[number - 1] == 1 ? sides.train : sides.val).push_back(pair);
  }
  return sides;
}

absl::StatusOr<Path> FramesOf(const Clip& clip, const PairQuery& query) {
  if (IsFolder(clip.source)) return clip.source;
  if (!query.scratch.empty()) {
    Path folder = query.scratch / clip.source.filename();
    RETURN_IF_ERROR(ExtractFrames(clip.source, 0, folder));
    return folder;
  }
  std::error_code error;
  const std::string identity =
      absl::StrCat(std::filesystem::canonical(clip.source, error).string(), " ",
                   std::filesystem::file_size(clip.source, error), " ",
                   std::filesystem::last_write_time(clip.source, error)
                       .time_since_epoch()
                       .count(),
                   " ", query.config.shorter_side());
  return GeneratedFolder(
      absl::StrCat("video-frames-", absl::Hex(HashName(identity))),
      [&](const Path& folder) {
        return ExtractFrames(clip.source, query.config.shorter_side(), folder);
      });
}

// The root's own frames, each of its videos and each of its folders of frames.
absl::StatusOr<std::vector<Clip>> FindClips(const Path& root) {
  if (!IsFolder(root)) {
    if (!IsVideoFile(root))
      return BadInput(
          root.string(), ": expected a folder, or a video such as .mp4",
          IsImageFile(root) ? "; name an image's partner in predict.second"
                            : "");
    return std::vector<Clip>{{root.stem(), root}};
  }
  std::vector<Clip> clips;
  ASSIGN_OR_RETURN(std::vector<Path> sources, List(root, [](const Path& path) {
                     return IsFolder(path) || IsVideoFile(path);
                   }));
  sources.insert(sources.begin(), root);
  for (const Path& source : sources) {
    ASSIGN_OR_RETURN(const std::vector<Path> frames,
                     List(source, &IsImageFile));
    if (!IsFolder(source) || frames.size() > 1)
      clips.push_back({source == root     ? Path()
                       : IsFolder(source) ? source.filename()
                                          : source.stem(),
                       source});
  }
  if (!clips.empty()) return clips;
  return BadInput(root.string(),
                  ": expected two or more PNG, JPEG or PPM frames, videos, "
                  "folders of frames, or Sintel, KITTI, FlyingChairs or HD1K");
}

absl::StatusOr<Pairs> ReadFootage(const PairQuery& query) {
  ASSIGN_OR_RETURN(std::vector<Clip> clips, FindClips(query.root));
  const bool held_out = query.split == "val", alone = clips.size() == 1;
  const bool splits = held_out || (query.split == "train" && query.holds_out &&
                                   !query.config.train_on_validation());
  if (splits && !alone)
    KeepSide(held_out, query.config.holdout(), query.seed, &Clip::name, clips);
  const int gap = query.config.frame_gap();
  Pairs pairs;
  for (const Clip& clip : clips) {
    ASSIGN_OR_RETURN(const Path folder, FramesOf(clip, query));
    const size_t before = pairs.size();
    RETURN_IF_ERROR(
        AddPairs(folder, clip.name, gap, /*numbered_clips=*/false, pairs));
    if (pairs.size() == before)
      return BadInput(clip.source.string(), ": expected more than ", gap,
                      " frames");
  }
  if (!splits || !alone) return pairs;
  // The sides of a lone clip share no frame.
  const int64_t first =
      std::ssize(pairs) -
      static_cast<int64_t>(std::ceil(query.config.holdout() *
                                     static_cast<double>(pairs.size())));
  return held_out ? Pairs(pairs.begin() + first, pairs.end())
                  : Pairs(pairs.begin(),
                          pairs.begin() + std::max<int64_t>(first - gap, 0));
}

absl::StatusOr<Pairs> ReadAnyLayout(const PairQuery& query) {
  const auto has = [&](std::initializer_list<const char*> folders) {
    return std::ranges::any_of(folders, [&](const char* folder) {
      return IsFolder(query.root / folder);
    });
  };
  ASSIGN_OR_RETURN(
      const std::vector<Path> chairs,
      List(has({"data"}) ? query.root / "data" : query.root, &IsFirstOfChairs));
  Sides sides;
  if (has({"training/final", "training/clean", "test/final", "test/clean"})) {
    ASSIGN_OR_RETURN(sides, ReadSintel(query.root, query.config.sintel_pass()));
  } else if (has({"training/image_2", "testing/image_2"})) {
    ASSIGN_OR_RETURN(sides, ReadKitti(query.root));
  } else if (has({"hd1k_input", "hd1k_challenge"})) {
    ASSIGN_OR_RETURN(sides, ReadHd1k(query.root));
  } else if (!chairs.empty()) {
    ASSIGN_OR_RETURN(sides, ReadChairs(query, chairs));
  } else {
    return ReadFootage(query);
  }
  if (query.split == "val") return sides.val;
  if (query.split == "all" || query.config.train_on_validation())
    sides.train.insert(sides.train.end(), sides.val.begin(), sides.val.end());
  return sides.train;
}

}  // namespace

absl::StatusOr<std::vector<FramePair>> FindPairs(const PairQuery& query) {
  if (!Exists(query.root)) return BadInput("there is no ", query.root.string());
  ASSIGN_OR_RETURN(Pairs pairs, ReadAnyLayout(query));
  if (pairs.empty()) {
    return BadInput(query.root.string(),
                    " has no pairs of frames for the split ", query.split,
                    query.split == "train"
                        ? "; data.train_on_validation=true takes the "
                          "validation frames, without their labels"
                        : "");
  }
  // A data set may come without its labels, but not with only some.
  const bool labelled =
      std::ranges::none_of(
          pairs, [](const FramePair& pair) { return pair.truth.empty(); }) &&
      std::ranges::any_of(
          pairs, [](const FramePair& pair) { return Exists(pair.truth); });
  std::set<std::string_view> names;
  for (FramePair& pair : pairs) {
    if (!names.insert(pair.name).second)
      return BadInput(query.root.string(), " has two frames named ", pair.name);
    if (!labelled) pair.truth = pair.visible_truth = Path();
    for (const Path* path : {&pair.second, &pair.truth, &pair.visible_truth}) {
      if (!path->empty() && !Exists(*path))
        return BadInput("there is no ", path->string());
    }
  }
  return pairs;
}

}  // namespace quintet::brightflow
