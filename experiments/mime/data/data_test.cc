#include <torch/torch.h>

#include <set>

#include "data/formats/npz.h"
#include "data/testing/status_and_files.h"
#include "experiments/mime/data/generated.h"
#include "experiments/mime/data/masks.h"
#include "experiments/mime/data/plan_file.h"
#include "experiments/mime/data/room_file.h"
#include "experiments/mime/data/room_folder.h"
#include "experiments/mime/data/sequences.h"

namespace quintet::mime {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::Pair;
using testing::Pointwise;

constexpr float kReach = 3.1f;

class FolderTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(WriteGeneratedRooms(folder_, 12, kReach));
    data_.set_path(folder_);
    model_.set_n_classes(8);
    statistics_ = Open().FindStatistics().value();
  }

  RoomFolder Open() const { return RoomFolder::Open(data_, model_).value(); }
  absl::StatusOr<std::vector<Room>> Read(const std::string& split) const {
    return Open().Read(split, statistics_.types);
  }
  Path FirstFile() const {
    return folder_ / "generated00000_Bedroom-0/boxes.npz";
  }

  // The first room, with some arrays replaced, or removed if undefined.
  absl::StatusOr<Room> Edited(const TensorMap& changes) const {
    NamedTensors arrays;
    for (const auto& [name, array] : Arrays()) {
      const at::Tensor chosen =
          changes.contains(name) ? changes.at(name) : array;
      if (chosen.defined()) arrays.emplace_back(name, chosen);
    }
    return RoomFromArrays(arrays, {8});
  }
  TensorMap Arrays() const {
    const NamedTensors arrays =
        ParseNpz(Bytes(FirstFile()), RoomArrayNames()).value();
    return {arrays.begin(), arrays.end()};
  }

  Path folder_ = NewFolder();
  DataConfig data_;
  ModelConfig model_;
  Statistics statistics_;
};

TEST_F(FolderTest, SplitsComeFromTheFileAndTestIsKeptApart) {
  ASSERT_OK(WriteFile(folder_ / "splits.csv",
                      "Bedroom-0,train\nBedroom-1,val\ngenerated00002_Bedroom-"
                      "2,test\nBedroom-99,val\n"));
  EXPECT_EQ(Read("train")->size(), 1);
  EXPECT_EQ(Read("val")->at(0).id, "generated00001_Bedroom-1");
  EXPECT_EQ(Read("all")->size(), 12);
  data_.set_validate_on_test(true);
  EXPECT_EQ(Read("train")->size(), 2);
  EXPECT_EQ(Read("val")->at(0).id, "generated00002_Bedroom-2");
}

TEST_F(FolderTest, AHoldOutKeepsHousesWholeAndFindsNestedRooms) {
  const std::vector<Room> rooms = Read("all").value();
  for (const Room& room : rooms) {
    const Path nested = folder_ / (room.id.substr(0, 14) + "_Library-7") / "0";
    ASSERT_OK(MakeFolders(nested));
    std::filesystem::copy(FirstFile(), nested);
  }
  std::set<std::string> held;
  const std::vector<Room> validation = Read("val").value();
  for (const Room& room : validation) held.insert(room.id.substr(0, 14));
  EXPECT_EQ(validation.size(), 2 * held.size());
  EXPECT_EQ(Read("train")->size() + validation.size(), 24);
  EXPECT_THAT(Read("test").status(), IsBadInput("in the split 'test'"));
}

TEST_F(FolderTest, MissingStatisticsAreMeasuredOnTheTrainingRooms) {
  std::filesystem::remove(folder_ / "dataset_stats_generated.txt");
  ASSERT_OK(
      WriteFile(folder_ / "splits.csv", "Bedroom-3,train\nBedroom-4,val"));
  const Statistics measured = Open().FindStatistics().value();
  EXPECT_EQ(measured.types[5], "class_5");
  const Layout furniture = Read("train")->at(0).furniture;
  const auto x = [](const Piece& piece) { return piece.box[kX]; };
  EXPECT_EQ(measured.most[kX], x(std::ranges::max(furniture, {}, x)));
  EXPECT_EQ(Statistics::Parse(measured.Text())->least, measured.least);
}

TEST_F(FolderTest, ClassesAreMatchedByNameAndTheScaleIsChecked) {
  std::ranges::reverse(statistics_.types);
  EXPECT_EQ(statistics_.types[Read("all")->at(0).furniture[0].label],
            "double_bed");
  model_.set_room_side(1.5);
  EXPECT_THAT(Read("all").status(), IsBadInput("model.room_side"));
  statistics_.types.back() = "futon";
  EXPECT_THAT(Read("all").status(), IsBadInput("has a double_bed"));
  ASSERT_OK(WriteFile(FirstFile(), "PK"));
  EXPECT_THAT(Read("all").status(),
              IsBadInput("Bedroom-0/boxes.npz: expected a zip"));
}

TEST_F(FolderTest, OtherFormsOfARoomReadTheSame) {
  const TensorMap arrays = Arrays();
  const Room clean = Edited({}).value();
  const Room other =
      Edited({{"room_layout", arrays.at("room_layout").squeeze(2).gt(0)},
              {"class_labels", arrays.at("class_labels").to(at::kLong)},
              {"contact_angles",
               arrays.at("contact_angles").flatten().to(at::kDouble)}})
          .value();
  EXPECT_EQ(other.floor.pixels, clean.floor.pixels);
  EXPECT_EQ(other.humans.back().box, clean.humans.back().box);
  EXPECT_THAT(Edited({{"contact_cls", {}}})->humans, testing::IsEmpty());
  EXPECT_THAT(Edited({{"contact_cls", at::scalar_tensor(NAN)}})->humans,
              testing::IsEmpty());
  EXPECT_EQ(Edited({{"filled_body_free_space_aug", {}}})->unwalked.size(), 1);
}

TEST_F(FolderTest, ABadRoomNamesItsArray) {
  const TensorMap arrays = Arrays();
  for (const auto& [name, array] :
       TensorMap{{"sizes", -arrays.at("sizes")},
                 {"translations", arrays.at("translations") * NAN},
                 {"angles", arrays.at("angles").slice(0, 1)},
                 {"class_labels", arrays.at("class_labels") / 2},
                 {"contact_cls", arrays.at("contact_cls") + 7},
                 {"contact_sizes", {}},
                 {"room_layout", arrays.at("room_layout") * 0},
                 {"filled_body_free_space_aug", at::zeros({4, 5, 2})}}) {
    EXPECT_THAT(Edited({{name, array}}), IsBadInput(name));
  }
}

TEST_F(FolderTest, TurnedFurnitureStaysOnTheTurnedFloorAndEvaluationIsFixed) {
  data_.set_jitter(true);
  const RoomDataset training(Read("all").value(), statistics_, data_, model_,
                             true);
  const RoomDataset evaluation(Read("all").value(), statistics_, data_, model_,
                               false);
  int turned = 0;
  for (uint64_t key = 0; key < 200; ++key) {
    const SampleDraw draw = {static_cast<int64_t>(key % 12), key};
    turned += training.Choose(draw).angle != 0;
    EXPECT_EQ(evaluation.Choose(draw).angle, 0);
    EXPECT_EQ(evaluation.Choose(draw).walk, draw.index % 3);
    const TensorMap batch = training.Load({&draw, 1})->tensors;
    Box box;
    std::copy_n(batch.at("target_boxes").data_ptr<float>(), kBoxFields,
                box.begin());
    box = statistics_.Unscale(box);
    Grid<float> floor(64);
    std::copy_n(batch.at("masks").data_ptr<float>(), floor.pixels.size(),
                floor.pixels.begin());
    EXPECT_GT(Interpolate(floor, kReach, {box[kX], box[kZ]}), 0.5) << key;
  }
  EXPECT_NEAR(turned, 100, 25);
}

TEST(Splits, ReadAsSpreadsheetsSaveThem) {
  EXPECT_THAT(
      ParseSplits("\xEF\xBB\xBFroom;split\r\n\"a\"; Train\r\n\r\nval;b\r\n")
          .value(),
      ElementsAre(Pair("a", "train"), Pair("b", "val")));
  EXPECT_THAT(ParseSplits("a,train\nb,dev"), IsBadInput("line 2"));
  EXPECT_THAT(ParseSplits("a,train\na,test"), IsBadInput("a is in two splits"));
}

absl::StatusOr<Plan> PlanWith(std::string_view more) {
  return ParsePlan(
      absl::StrCat(
          R"({"floor": [[10,20],[14,20],[14,22],[12,22],[12,23],[10,23]])",
          more, "}"),
      {"bed", "desk"}, kReach, 64);
}

TEST(PlanFile, IsCentredDrawnAndWrittenBackInItsOwnFrame) {
  const Plan plan = PlanWith(R"(, "paths": [{"points": [[11,21],[13,21]]}],
      "contacts": [{"kind": "sit", "center": [11,0.5,22], "size": [0.4,1,0.6]}],
      "furniture": [{"class": "desk", "center": [13,0.4,20.5], "size": [1,0.8,0.5], "yaw_degrees": 270}])")
                        .value();
  const Room& room = plan.room;
  EXPECT_TRUE(Contains(room.outline, kReach, {-1, 1.2}));
  EXPECT_FALSE(Contains(room.outline, kReach, {1, 1.2}));
  const Grid<float> walked = Walked(room, 0);
  const double pixel_area = std::pow(2 * kReach / 64, 2);
  EXPECT_NEAR(
      std::reduce(walked.pixels.begin(), walked.pixels.end()) * pixel_area,
      2 * 0.4 + M_PI * 0.04, 0.04);
  EXPECT_EQ(Interpolate(walked, kReach, {0.5, -0.5}), 1);
  EXPECT_THAT(
      room.furniture[0].box,
      Pointwise(FloatNear(1e-6), Box{1, 0.4, -1, 0.5, 0.4, 0.25, -M_PI / 2}));

  const std::string text =
      LayoutText(plan, room.furniture, {"bed", "desk"}, nullptr, {});
  EXPECT_EQ(Json::parse(text)["furniture"][0]["center"], Json({13, 0.4, 20.5}));
  const Room again = ParsePlan(text, {"bed", "desk"}, kReach, 64)->room;
  EXPECT_EQ(again.unwalked[0].pixels, room.unwalked[0].pixels);
  EXPECT_EQ(again.humans[0].box, room.humans[0].box);
}

TEST(PlanFile, MistakesNameTheirPlace) {
  EXPECT_THAT(PlanWith(R"(, "contact": [])"),
              IsBadInput("Did you mean contacts?"));
  EXPECT_THAT(PlanWith(","), IsBadInput("line 1, column"));
  EXPECT_THAT(PlanWith(R"(, "paths": [{"points": [[11,21],[1100,2100]]}])"),
              IsBadInput("paths[0].points[1]: it is"));
  EXPECT_THAT(PlanWith(R"(, "furniture": [{"class": "sofa"}])"),
              IsBadInput("furniture[0].class: expected one of bed, desk"));
  EXPECT_THAT(
      PlanWith(
          R"(, "contacts": [{"kind": "lie", "center": [11,0,21], "size": [1,"2",1]}])"),
      IsBadInput("contacts[0].size[1]: expected a number"));
  EXPECT_THAT(
      ParsePlan(R"({"floor": [[0,0],[420,0],[0,380]]})", {}, kReach, 64),
      IsBadInput("at most 6.2 m"));
  EXPECT_THAT(ParsePlan(R"({"floor": [[0,0],[1,1],[2,2]]})", {}, kReach, 64),
              IsBadInput("no area"));
  EXPECT_THAT(ParsePlan(std::string(100000, '[') + std::string(100000, ']'), {},
                        kReach, 64),
              IsBadInput("nests at most 64"));
}

TEST(Catalogue, NamesTheNearestOfTheSameClass) {
  const Catalogue catalogue = Catalogue::Parse(R"([
      {"id": "small", "class": "bed", "size": [1, 1, 2]},
      {"id": "large", "class": "bed", "size": [2, 1, 2]},
      {"id": "other", "class": "sofa", "size": [1.8, 1, 2]}])",
                                               {"bed", "desk"})
                                  .value();
  EXPECT_EQ(*catalogue.Nearest({0, {0, 0, 0, 0.9, 0.5, 1, 0}}), "large");
  EXPECT_EQ(catalogue.Nearest({1, {}}), nullptr);
}

}  // namespace
}  // namespace quintet::mime
