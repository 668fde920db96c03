#include <torch/torch.h>

#include "data/formats/geometry.h"
#include "data/formats/npy.h"
#include "data/testing/status_and_files.h"
#include "experiments/setvae/data/set_dataset.h"
#include "lib/config/text.h"

namespace quintet::setvae {
namespace {

using testing::ElementsAre;

DataConfig Data(const std::string& text, const Path& path = {}) {
  DataConfig config;
  EXPECT_EQ(ParseConfig(text, "test", config), absl::OkStatus());
  config.set_path(path);
  return config;
}

std::vector<std::string> Ids(const absl::StatusOr<SetCollection>& collection) {
  std::vector<std::string> ids;
  for (const PointSet& set : collection.value().sets)
    ids.push_back(set.id + ":" + set.label);
  return ids;
}

void Save(const Path& path, const at::Tensor& points) {
  ASSERT_OK(MakeFolders(path.parent_path()));
  ASSERT_OK(WriteFile(
      path, Extension(path) == ".ply" ? EncodePly(points) : EncodeNpy(points)));
}

TEST(Digits, TheBuiltInOnesHaveTheOriginalsPoints) {
  const SetCollection digits =
      ReadSets({Data("kind: MNIST sample_digits: true"), "train", 2}).value();
  int64_t points = 0;
  for (const PointSet& set : digits.sets) points += set.points.size(0);
  EXPECT_EQ(digits.sets.size(), 4000);
  EXPECT_EQ(points, 535245);
  EXPECT_EQ(ReadSets({Data("kind: MNIST digits: [3, 7]", "data/samples/mnist"),
                      "val"})
                ->sets.size(),
            100);
  EXPECT_THAT(ReadSets({Data("kind: MNIST"), "train"}),
              IsBadInput("data.path is not set"));
  EXPECT_THAT(
      ReadSets({Data("kind: MNIST sample_digits: true threshold: 9"), "val"}),
      IsBadInput("no pixel above"));
  EXPECT_THAT(ReadSets({Data("kind: MNIST sample_digits: true"), "val", 3}),
              IsBadInput("model.input_dim is 3"));
}

TEST(Digits, PairsLieSideBySideAndAreBalanced) {
  const SetCollection pairs =
      ReadSets(
          {Data("kind: MULTI_MNIST sample_digits: true images_per_pair: 12"),
           "val"})
          .value();
  std::map<std::string, int> counts;
  for (const PointSet& set : pairs.sets) {
    ++counts[set.label];
    const at::Tensor columns = set.points.select(1, 1);
    EXPECT_TRUE(columns[0].item<float>() < 0.5 &&
                columns[-1].item<float>() > 0.5 &&
                set.points.max().item<float>() <= 1);
  }
  EXPECT_EQ(counts.size(), 100);
  EXPECT_THAT(counts, testing::Each(testing::Pair(testing::_, 2)));
}

TEST(HoldOut, IsPyTorchsRandomSplitOfSeedZero) {
  // random_split(range(10), [8, 2], torch.Generator().manual_seed(0))
  const std::vector<std::string> ids =
      absl::StrSplit("abcdefghij", absl::ByLength(1));
  EXPECT_THAT(HoldOut(ids, {DataConfig(), "val"}).value(), ElementsAre(2, 6));
  EXPECT_EQ(HoldOut(ids, {DataConfig(), "train"})->size(), 8);
  EXPECT_THAT(HoldOut({"a"}, {DataConfig(), "val"}),
              IsBadInput("leaves none to validate on"));
}

TEST(ShapeNet, NormalisesAndDrawsAsPublished) {
  const Path root = NewFolder();
  const at::Tensor first =
      at::randn({15000, 3}) * at::tensor({1.0f, 2.0f, 3.0f}) + at::arange(3);
  const at::Tensor second = at::randn({15000, 3}, at::kDouble);
  Save(root / "03001627/train/b.npy", first);
  Save(root / "03001627/train/a.NPY", second);
  const DataConfig config = Data(
      "kind: SHAPENET categories: 'chair' max_points: 2048 normalize: GLOBAL",
      root);
  const SetCollection sets = ReadSets({config, "train", 3}).value();
  const Statistics statistics =
      Statistics::Parse(Statistics::Measure(sets, config).Text(), 3).value();
  const at::Tensor all = at::cat({first, second.to(at::kFloat)});
  const at::Tensor normalised = (first - all.mean(0)) / all.std(false);

  const auto evaluation =
      SetDataset::Create(sets, config, statistics.SharedFrame(config), false)
          .value();
  EXPECT_TRUE(evaluation->set(1).points.allclose(
      normalised.slice(0, 10000, 12048), 1e-4, 1e-5));
  EXPECT_TRUE(evaluation->ToOwnFrame(1, evaluation->set(1).points)
                  .allclose(first.slice(0, 10000, 12048), 1e-4, 1e-5));
  const auto training = SetDataset::Create(sets, config, {}, true).value();
  const at::Tensor drawn =
      training->Load(std::array{SampleDraw{1, 7}})->tensors.at("points");
  EXPECT_EQ(drawn.size(0), 2048);
  EXPECT_TRUE(
      at::isin(drawn.select(1, 2), first.slice(0, 0, 10000).select(1, 2))
          .all()
          .item<bool>());
  EXPECT_FALSE(drawn.equal(
      training->Load(std::array{SampleDraw{1, 8}})->tensors.at("points")));
  EXPECT_TRUE(statistics.SharedFrame(Data("normalize: PER_AXIS"))
                  .scale.allclose(all.std(0, false), 1e-4));

  EXPECT_THAT(ReadSets({config, "val"}), IsBadInput("03001627/val"));
  ASSERT_OK(WriteFile(root / "03001627/train/c.npy", "junk"));
  EXPECT_THAT(ReadSets({config, "train"}),
              IsBadInput("c.npy: expected a NumPy array"));
}

TEST(Folder, MixesFormatsAndTakesLabelsAndSplitsFromFolders) {
  const Path root = NewFolder();
  Save(root / "train/cups/a.npy", at::rand({5, 3}));
  Save(root / "train/cups/a.ply", at::rand({5, 3}));
  Save(root / "val/b.ply", at::rand({9, 3}));
  ASSERT_OK(WriteFile(root / "train/.hidden.npy", ""));
  ASSERT_OK(WriteFile(root / "train/mesh.obj",
                      "v 0 0 0\nv 300 0 0\nv 0 400 0\nf 1 2 3\n"));
  const DataConfig config = Data(
      "mesh_points: 500 max_points: 100 fit_each_set: true center_each_set: "
      "true",
      root);
  EXPECT_THAT(Ids(ReadSets({config, "train"})),
              ElementsAre("train/cups/a:cups", "train/mesh:"));
  EXPECT_THAT(Ids(ReadSets({config, "val"})), ElementsAre("val/b:"));

  const auto data =
      SetDataset::Create(ReadSets({config, "all"}).value(), config, {}, false)
          .value();
  const at::Tensor& mesh = data->set(1).points;
  EXPECT_EQ(std::get<0>(at::unique_dim(mesh, 0)).size(0), 100);
  EXPECT_LT(
      mesh.abs().max().item<float>() + mesh.mean(0).norm().item<float>() * 1e4,
      0.7);
  EXPECT_GT(data->ToOwnFrame(1, mesh).max().item<float>(), 250);

  Save(root / "train/wide.npy", at::rand({5, 4}));
  EXPECT_THAT(ReadSets({config, "train", 3}),
              IsBadInput("set train/wide has 4 values a point"));
}

TEST(Folder, FindsSplitsAtAnyDepthAndReadsScannersFiles) {
  const Path root = NewFolder();
  for (const char* name :
       {"cups/train/a.npy", "cups/Test/b.npy", "cups/validation/c.npy"})
    Save(root / name, at::rand({5, 3}));
  ASSERT_OK(
      WriteFile(root / "cups/train/d.xyz", "0 0 0 255 0 0\n1 2 3 0 255 0\n"));
  const DataConfig config = Data("", root);
  EXPECT_THAT(Ids(ReadSets({config, "train", 3})),
              ElementsAre("cups/train/a:cups", "cups/train/d:cups"));
  EXPECT_THAT(Ids(ReadSets({config, "test", 3})),
              ElementsAre("cups/Test/b:cups"));
  EXPECT_THAT(Ids(ReadSets({config, "val", 3})),
              ElementsAre("cups/validation/c:cups"));
  ASSERT_OK(WriteFile(root / "cups/train/survey.xyz",
                      "5400000.1 0 0\n5400000.3 0.1 0.2\n"));
  EXPECT_THAT(ReadSets({config, "train", 3}), IsBadInput("survey"));
}

TEST(Cells, FindsRememberedGenesByName) {
  const DataConfig config =
      Data("kind: H5AD matrix: 'X' gene_column: 'highly_variable'",
           "data/formats/testdata/current.h5ad");
  DataMemory memory;
  const at::Tensor first =
      ReadSets({config, "all", 3, &memory}).value().sets[1].points;
  EXPECT_THAT(memory.genes, ElementsAre("a", "d", "e"));
  std::ranges::reverse(memory.genes);
  EXPECT_TRUE(ReadSets({config, "all", 3, &memory})
                  .value()
                  .sets[1]
                  .points.equal(first.flip(1)));
  memory.genes[0] = "absent";
  EXPECT_THAT(ReadSets({config, "all", 3, &memory}),
              IsBadInput("lacks the gene"));
}

TEST(Cells, GroupsByPatient) {
  const Path file = "data/formats/testdata/current.h5ad";
  const DataConfig config = Data(
      "kind: H5AD label_column: 'fold' fold_column: 'fold' validation_fold: "
      "'1'",
      file);
  EXPECT_THAT(Ids(ReadSets({config, "train", 2})),
              ElementsAre("p0:0", "pé2:0"));
  const SetCollection held = ReadSets({config, "val", 2}).value();
  EXPECT_TRUE(held.sets.at(0).points.flatten().equal(
      at::tensor({10.0f, 0.0f, 0.0f, 41.0f, 70.0f, 0.0f, 0.0f, 101.0f})));
  const DataConfig genes =
      Data("kind: H5AD matrix: 'X' gene_column: 'highly_variable'", file);
  EXPECT_TRUE(ReadSets({genes, "all", 3})
                  ->sets[1]
                  .points[0]
                  .equal(at::tensor({10.0f, 0.0f, 14.0f})));
  EXPECT_THAT(ReadSets({genes, "all", 20}),
              IsBadInput("X gives 3 columns, but model.input_dim is 20"));
  EXPECT_THAT(ReadSets({Data("kind: H5AD set_column: 'gaps'", file), "all"}),
              IsBadInput("cell 1 has no value"));
}

}  // namespace
}  // namespace quintet::setvae
