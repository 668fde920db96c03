#include "experiments/mst_mixer/data/features.h"

#include <ATen/ATen.h>

#include <mutex>

#include "data/formats/hdf5_array.h"
#include "data/formats/npy.h"
#include "data/formats/tensor_bytes.h"

namespace quintet::mst_mixer {
namespace {

constexpr hsize_t kMostVideos = 10'000'000;
constexpr hsize_t kMostValues = 1 << 26;  // Of one video in an HDF5 file.

absl::StatusOr<at::Tensor> AsRows(const at::Tensor& array, int64_t width) {
  if (array.numel() == 0 ||
      (array.numel() != width &&
       (array.dim() < 2 || array.numel() != array.size(0) * width))) {
    return BadInput("expected [rows, ", width, "], found ",
                    ShapeText(array.sizes()),
                    "; model.d_i3d_rgb, d_i3d_flow, d_sam and d_audio set the "
                    "widths");
  }
  at::Tensor rows = array.reshape({-1, width}).to(at::kFloat);
  // A sum is far quicker than a test of each value.
  if (!std::isfinite(rows.sum().item<float>()))
    return BadInput("it holds NaN or infinity");
  return rows;
}

class NpyFeatures : public Features {
 public:
  NpyFeatures(std::vector<Stream> streams, Path root)
      : streams_(std::move(streams)), root_(std::move(root)) {}

  static std::vector<Path> Folders(const Path& root, const Stream& stream) {
    return {root / stream.name, root / (stream.name + "_testset"),
            root / (stream.name + "_all")};
  }

  absl::Status Check(const std::string& video) const override {
    for (const Stream& stream : streams_)
      RETURN_IF_ERROR(Find(stream, video).status());
    return absl::OkStatus();
  }

  absl::StatusOr<std::vector<at::Tensor>> Read(
      const std::string& video) const override {
    std::vector<at::Tensor> rows;
    for (const Stream& stream : streams_) {
      ASSIGN_OR_RETURN(const Path file, Find(stream, video));
      ASSIGN_OR_RETURN(const at::Tensor array, ParseFile(file, ParseNpy));
      ASSIGN_OR_RETURN(rows.emplace_back(),
                       InContext(file.string(), AsRows(array, stream.width)));
    }
    return rows;
  }

 private:
  // No name means the root's only video.
  absl::StatusOr<Path> Find(const Stream& stream,
                            const std::string& video) const {
    if (video.starts_with('/') || video.find("../") != std::string::npos)
      return BadInput("the video id '", video, "' leads out of the features");
    const std::vector<Path> folders =
        video.empty() ? std::vector{root_} : Folders(root_, stream);
    const std::string name = video.empty() ? stream.name : video;
    for (const char* extension : {".npy", ".NPY"}) {
      for (const Path& folder : folders) {
        if (Exists(folder / (name + extension)))
          return folder / (name + extension);
      }
    }
    return BadInput("there is no ", (folders[0] / name).string(), ".npy");
  }

  std::vector<Stream> streams_;
  Path root_;
};

// `ids` is [videos], and `feat` [videos, rows, the streams side by side].
class Hdf5Features : public Features {
 public:
  Hdf5Features(const std::vector<Stream>& streams, Path root)
      : root_(std::move(root)) {
    for (const Stream& stream : streams) widths_.push_back(stream.width);
  }

  absl::Status Add(const Path& path) try {
    const std::scoped_lock lock(Mutex());
    PrepareHdf5();
    const H5::H5File file(path.string(), H5F_ACC_RDONLY);
    Table table = {path, file.openDataSet("feat")};
    const Hdf5Array ids(file.openDataSet("ids"));
    const H5::DataSpace space = table.values.getSpace();
    if (space.getSimpleExtentNdims() == 3)
      space.getSimpleExtentDims(table.shape.data());
    const auto [videos, rows, width] = table.shape;
    const int64_t wanted = widths_[0] + widths_[1];
    if (std::cmp_not_equal(videos, ids.rows()) ||
        std::cmp_not_equal(width, wanted) || videos > kMostVideos ||
        rows == 0 || rows > kMostValues / width) {
      return BadInput(path.string(), ": expected feat of [", ids.rows(),
                      ", rows, ", wanted, "], found [", videos, ", ", rows,
                      ", ", width, "]");
    }
    for (hsize_t index = 0; const std::string& id : ids.ReadTexts())
      places_[id] = {tables_.size(), index++};
    tables_.push_back(table);
    return absl::OkStatus();
  } catch (const H5::Exception& error) {
    return BadInput(path.string(), ": expected HDF5 with ids and feat (",
                    error.getDetailMsg(), ")");
  }

  absl::Status Check(const std::string& video) const override {
    if (places_.contains(video)) return absl::OkStatus();
    return BadInput("no app_mot_*.h5 in ", root_.string(), " has the video '",
                    video, "'");
  }

  absl::StatusOr<std::vector<at::Tensor>> Read(
      const std::string& video) const override {
    RETURN_IF_ERROR(Check(video));
    const auto [file, index] = places_.at(video);
    const Table& table = tables_[file];
    const std::array<hsize_t, 3> start = {index, 0, 0};
    const std::array<hsize_t, 3> count = {1, table.shape[1], table.shape[2]};
    const at::Tensor values = at::empty(
        {static_cast<int64_t>(count[1]), static_cast<int64_t>(count[2])});
    const std::string place = absl::StrCat(table.path.string(), ", ", video);
    try {
      const std::scoped_lock lock(Mutex());
      const H5::DataSpace space = table.values.getSpace();
      space.selectHyperslab(H5S_SELECT_SET, count.data(), start.data());
      table.values.read(values.data_ptr(), H5::PredType::NATIVE_FLOAT,
                        H5::DataSpace(3, count.data()), space);
    } catch (const H5::Exception& error) {
      return BadInput(place, ": ", error.getDetailMsg());
    }
    RETURN_IF_ERROR(InContext(place, AsRows(values, values.size(1)).status()));
    return values.split_with_sizes(widths_, 1);
  }

 private:
  struct Table {
    Path path;
    H5::DataSet values;
    std::array<hsize_t, 3> shape = {};
  };

  // HDF5 allows one thread in at a time, whatever the file.
  static std::mutex& Mutex() {
    static std::mutex mutex;
    return mutex;
  }

  Path root_;
  std::vector<int64_t> widths_;
  std::vector<Table> tables_;
  std::map<std::string, std::pair<size_t, hsize_t>> places_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Features>> Features::Open(
    const ModelConfig& model, const std::vector<Path>& roots) {
  const std::vector<Stream> streams = StreamsOf(model);
  const bool reads_hdf5 = model.task() == ModelConfig::NEXTQA;
  for (const Path& root : roots) {
    if (std::ranges::any_of(NpyFeatures::Folders(root, streams[0]), IsFolder) ||
        Exists(root / (streams[0].name + ".npy")))
      return std::make_unique<NpyFeatures>(streams, root);
    if (!reads_hdf5) continue;
    std::vector<Path> files = ListFolder(root).value_or(std::vector<Path>());
    std::erase_if(files, [](const Path& file) {
      return !file.filename().string().starts_with("app_mot_") ||
             Extension(file) != ".h5";
    });
    if (files.empty()) continue;
    auto features = std::make_unique<Hdf5Features>(streams, root);
    for (const Path& file : files) RETURN_IF_ERROR(features->Add(file));
    return features;
  }
  return BadInput("found no features: expected ",
                  reads_hdf5 ? "app_mot_*.h5 or " : "", "a folder ",
                  streams[0].name, " in ", roots[0].string(),
                  "; data.features names their folder");
}

}  // namespace quintet::mst_mixer
