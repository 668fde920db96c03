// Set-MNIST and Set-MultiMNIST: the bright pixels of digits, as points (row,
// column) in the unit square.

#include <ATen/Parallel.h>

#include <algorithm>
#include <array>

#include "absl/strings/str_format.h"
#include "data/embedded_files.h"
#include "data/formats/idx.h"
#include "data/formats/tensor_bytes.h"
#include "data/random.h"
#include "experiments/setvae/data/sets.h"

namespace quintet::setvae {
namespace {

// `name` is like "train-images-idx3-ubyte".
absl::StatusOr<at::Tensor> ReadIdxFile(const DataConfig& config,
                                       const std::string& name) {
  if (config.path().empty())
    return ParseIdx(EmbeddedFiles().at(
        absl::StrCat("data/samples/mnist/MNIST/raw/", name, ".gz")));
  // Some unpacking programs write "train-images.idx3-ubyte".
  std::string dotted = name;
  dotted[name.find("-idx")] = '.';
  for (const char* folder : {"MNIST/raw", "raw", ""}) {
    for (const std::string& file : {name, name + ".gz", dotted}) {
      const Path path = Path(config.path()) / folder / file;
      if (Exists(path) && !IsFolder(path)) return ParseFile(path, ParseIdx);
    }
  }
  return BadInput(
      "data.path: expected ", name, "[.gz] in ", config.path(),
      " or its MNIST/raw. For other data, pick its recipe with --config");
}

class Digits {
 public:
  // `part` is "train" or "t10k".
  static absl::StatusOr<Digits> Read(const DataConfig& config,
                                     const std::string& part) {
    Digits digits;
    ASSIGN_OR_RETURN(digits.images_,
                     ReadIdxFile(config, part + "-images-idx3-ubyte"));
    ASSIGN_OR_RETURN(const at::Tensor labels,
                     ReadIdxFile(config, part + "-labels-idx1-ubyte"));
    if (digits.images_.dim() != 3 || labels.dim() != 1 ||
        labels.size(0) != digits.images_.size(0)) {
      return BadInput(
          config.path(), ": expected ", part,
          " images [count, rows, columns] and labels [count], found ",
          ShapeText(digits.images_.sizes()), " and ",
          ShapeText(labels.sizes()));
    }
    for (int64_t index = 0; index < labels.size(0); ++index) {
      const int label = labels.data_ptr<uint8_t>()[index];
      if (config.digits().empty() ||
          std::ranges::count(config.digits(), label) > 0)
        digits.kept.emplace_back(index, label);
    }
    while (digits.least_ < 256 &&
           (digits.least_ / 255.0 - 0.1307) / 0.3081 <= config.threshold())
      ++digits.least_;
    return digits;
  }

  int64_t side() const { return std::max(images_.size(1), images_.size(2)); }

  // Appends a point within each bright pixel of an image placed at (top, left)
  // on a square canvas.
  void AddPoints(int64_t image, int64_t top, int64_t left, int64_t canvas,
                 Random& random, std::vector<float>& points) const {
    const uint8_t* pixel =
        images_.data_ptr<uint8_t>() + image * images_.stride(0);
    const int64_t rows = images_.size(1);
    const int64_t cols = images_.size(2);
    for (int64_t row = top; row < top + rows; ++row) {
      for (int64_t col = left; col < left + cols; ++col) {
        if (*pixel++ < least_) continue;
        for (const int64_t corner : {row, col})
          points.push_back((static_cast<float>(corner) + random.Uniform()) /
                           static_cast<float>(canvas));
      }
    }
  }

  std::vector<std::pair<int64_t, int>> kept;  // Image and label.

 private:
  at::Tensor images_;
  int least_ = 0;  // The dimmest value that is a point.
};

// make(index, random, points) names set `index` and gives its coordinates.
using MakeSet =
    absl::FunctionRef<PointSet(int64_t, Random&, std::vector<float>&)>;

absl::Status AddSets(const std::string& part, int64_t count, MakeSet make,
                     SetCollection& collection) {
  const size_t first = collection.sets.size();
  collection.sets.resize(first + count);
  at::parallel_for(0, count, 256, [&](int64_t begin, int64_t end) {
    std::vector<float> points;
    for (int64_t index = begin; index < end; ++index) {
      Random random(index, part);
      points.clear();
      PointSet& set = collection.sets[first + index] =
          make(index, random, points);
      set.points = at::empty({std::ssize(points) / 2, 2});
      std::ranges::copy(points, set.points.data_ptr<float>());
    }
  });
  const auto blank = std::ranges::find_if(
      collection.sets,
      [](const PointSet& set) { return set.points.numel() == 0; });
  return blank == collection.sets.end()
             ? absl::OkStatus()
             : BadInput("image ", blank->id,
                        " has no pixel above data.threshold");
}

// MNIST's test digits also validate.
std::vector<std::string> Parts(const std::string& split) {
  if (split == "all") return {"train", "t10k"};
  return {split == "train" ? "train" : "t10k"};
}

}  // namespace

absl::StatusOr<SetCollection> ReadMnist(const SetRequest& request) {
  SetCollection collection;
  for (const std::string& part : Parts(request.split)) {
    ASSIGN_OR_RETURN(const Digits digits, Digits::Read(request.config, part));
    const auto make = [&](int64_t index, Random& random,
                          std::vector<float>& points) {
      const auto [image, label] = digits.kept[index];
      digits.AddPoints(image, 0, 0, digits.side(), random, points);
      return PointSet{absl::StrCat(part, "-", image), absl::StrCat(label)};
    };
    RETURN_IF_ERROR(AddSets(part, std::ssize(digits.kept), make, collection));
  }
  return collection;
}

absl::StatusOr<SetCollection> ReadMultiMnist(const SetRequest& request) {
  constexpr int64_t kCanvas = 64;
  SetCollection collection;
  for (const std::string& part : Parts(request.split)) {
    ASSIGN_OR_RETURN(const Digits digits, Digits::Read(request.config, part));
    if (digits.side() != 28)
      return BadInput(request.config.path(),
                      ": expected digits of 28 pixels, found ", digits.side());
    std::map<int, std::vector<int64_t>> by_label;
    for (const auto& [image, label] : digits.kept)
      by_label[label].push_back(image);
    const std::vector<std::pair<int, std::vector<int64_t>>> classes(
        by_label.begin(), by_label.end());
    const int64_t count = std::ssize(classes);
    const int64_t each = std::max(
        1, request.config.images_per_pair() / (part == "train" ? 1 : 6));
    // The pairs take turns, so any first few sets cover many of them.
    const auto make = [&](int64_t index, Random& random,
                          std::vector<float>& points) {
      std::string pair;
      for (const int64_t half : {0, 1}) {
        const auto& [label, images] =
            classes[(half == 0 ? index + index / count : index) % count];
        const int64_t image = images[random.Below(std::ssize(images))];
        const int64_t top = random.Below(36);
        digits.AddPoints(image, top, half * kCanvas / 2 + random.Below(4),
                         kCanvas, random, points);
        absl::StrAppend(&pair, label);
      }
      return PointSet{absl::StrCat(part, "-", index), pair};
    };
    RETURN_IF_ERROR(AddSets(part, count * count * each, make, collection));
  }
  return collection;
}

}  // namespace quintet::setvae
