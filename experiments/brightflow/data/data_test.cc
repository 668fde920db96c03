#include <ATen/ATen.h>

#include "data/formats/flow.h"
#include "data/formats/png.h"
#include "data/testing/status_and_files.h"
#include "experiments/brightflow/data/augment.h"
#include "experiments/brightflow/data/layers.h"
#include "experiments/brightflow/data/pair_dataset.h"
#include "kernels/common/warp.h"
#include "lib/cli/subprocess.h"

namespace quintet::brightflow {
namespace {

using testing::ElementsAre;

class PairsTest : public testing::Test {
 protected:
  void Write(std::initializer_list<std::string> names,
             std::string_view bytes = "") const {
    for (const std::string& name : names) {
      ASSERT_OK(MakeFolders((root_ / name).parent_path()));
      ASSERT_OK(WriteFile(root_ / name, bytes));
    }
  }
  absl::StatusOr<std::vector<FramePair>> Find(const std::string& split) const {
    return FindPairs({root_, split, config_});
  }
  // "name>second's stem", and "+" for each truth.
  std::vector<std::string> Names(const std::string& split) const {
    std::vector<std::string> names;
    const std::vector<FramePair> pairs = Find(split).value();
    for (const FramePair& pair : pairs)
      names.push_back(pair.name + ">" + pair.second.stem().string() +
                      (pair.truth.empty() ? "" : "+") +
                      (pair.visible_truth.empty() ? "" : "+"));
    return names;
  }

  const Path root_ = NewFolder();
  DataConfig config_;
};

TEST_F(PairsTest, Sintel) {
  Write({"training/clean/a/f1.png", "training/clean/a/f2.png",
         "training/clean/a/f3.png", "training/flow/a/f1.flo"});
  EXPECT_THAT(Find("val").status(), IsBadInput("f2.flo"));
  Write({"training/flow/a/f2.flo"});
  EXPECT_THAT(Names("val"), ElementsAre("a/f1>f2+", "a/f2>f3+"));
  EXPECT_THAT(Find("train").status(), IsBadInput("data.train_on_validation"));
  Write({"test/clean/b/f1.png", "test/clean/b/f2.png"});
  EXPECT_THAT(Names("train"), ElementsAre("b/f1>f2"));
  config_.set_sintel_pass("final");
  EXPECT_THAT(Find("val").status(), IsBadInput("data.sintel_pass"));
}

TEST_F(PairsTest, KittiAndHd1kPairWithinASequence) {
  Write({"hd1k_input/image_2/00_0.png", "hd1k_input/image_2/00_1.png",
         "hd1k_input/image_2/01_0.png", "hd1k_flow_gt/flow_occ/00_0.png",
         "hd1k_challenge/image_2/05_3.png", "hd1k_challenge/image_2/05_4.png"});
  EXPECT_THAT(Names("val"), ElementsAre("00_0>00_1+"));
  EXPECT_THAT(Names("train"), ElementsAre("challenge/05_3>05_4"));
  Write({"training/image_2/7_09.png", "training/image_2/7_10.png",
         "training/image_2/7_11.png", "training/flow_occ/7_10.png",
         "training/flow_noc/7_10.png", "testing/image_3/1_00.png",
         "testing/image_3/1_01.png", "testing/image_3/2_00.png"});
  EXPECT_THAT(Names("val"), ElementsAre("7_10>7_11++"));
  EXPECT_THAT(Names("train"), ElementsAre("testing/image_3/1_00>1_01"));
}

TEST_F(PairsTest, Chairs) {
  for (const std::string name : {"data/00001", "data/00003"})
    Write({name + "_img1.ppm", name + "_img2.ppm", name + "_flow.flo"});
  EXPECT_NE(Names("train"), Names("val"));
  Write({"FlyingChairs_train_val.txt"},
        "\xEF\xBB\xBF"
        "2\r\n1\r\n1\r\n\r\n");
  EXPECT_THAT(Names("val"), ElementsAre("00001>00001_img2+"));
  EXPECT_THAT(Names("train"), ElementsAre("00003>00003_img2+"));
  Write({"FlyingChairs_train_val.txt"}, "2\n");
  EXPECT_THAT(Find("val").status(), IsBadInput("none for the pair 00003"));
}

TEST_F(PairsTest, OwnFramesInNaturalOrderWithSidesThatShareNone) {
  EXPECT_THAT(Find("all").status(), IsBadInput("two or more"));
  Write({"f10.JPG", "f9.png", "f8.png", "f11.jpeg", "._f1.png", "notes.txt"});
  EXPECT_THAT(Names("all"), ElementsAre("f8>f9", "f9>f10", "f10>f11"));
  EXPECT_THAT(Names("train"), ElementsAre("f8>f9"));
  EXPECT_THAT(Names("val"), ElementsAre("f10>f11"));
  Write({"my clip/1.png", "my clip/2.png", "my clip/3.png"});
  config_.set_frame_gap(2);
  EXPECT_THAT(Names("all"), ElementsAre("f8>f10", "f9>f11", "my clip/1>3"));
  EXPECT_EQ(Names("train").size() + Names("val").size(), 3);
}

TEST_F(PairsTest, AVideoReadsAsItsFrames) {
  const std::vector<LayeredFrame> clip = RenderClip(5, 4, 40, 48);
  for (size_t i = 0; i < clip.size(); ++i)
    Write({absl::StrCat(i, ".png")}, EncodePng(clip[i].image));
  const Path video = root_ / "-my: clip.MKV";
  if (Subprocess({"ffmpeg", "-i", root_ / "%d.png", "-c:v", "ffv1", "-f",
                  "matroska", video})
          .Wait() == 127)
    GTEST_SKIP() << "there is no ffmpeg on the PATH";
  const auto frame = [&](const Path& scratch) {
    const std::vector<FramePair> pairs = FindPairs({.root = video,
                                                    .split = "all",
                                                    .config = config_,
                                                    .scratch = scratch})
                                             .value();
    EXPECT_EQ(pairs.size(), 3);
    return ReadFrame(pairs[1].second, config_).value();
  };
  config_.set_shorter_side(35);
  EXPECT_TRUE(frame(root_ / "100%d").equal(clip[2].image));
  EXPECT_THAT(frame("").sizes(), ElementsAre(35, 42, 3));
  ASSERT_OK(WriteFile(video, "not a video"));
  EXPECT_THAT(FindPairs({video, "all", config_}).status(),
              IsBadInput("ffmpeg cannot read it"));
}

TEST_F(PairsTest, FramesOfTwoSizesAreRefused) {
  Write({"1.png"}, EncodePng(at::zeros({40, 40}, at::kByte)));
  Write({"2.png"}, EncodePng(at::zeros({40, 41}, at::kByte)));
  EXPECT_THAT(PairDataset(Find("all").value(), {}, true)
                  .Load(std::array{SampleDraw()})
                  .status(),
              IsBadInput("expected the 40x40 pixels of 1.png, found 41x40"));
}

TEST(FlowFileTest, BothFormatsKeepValuesAndUnknowns) {
  const at::Tensor flow = at::randint(-6400, 6400, {2, 5, 7}) / 64;
  flow.select(2, 3).fill_(NAN);
  for (const std::string& bytes : {EncodeFlo(flow), EncodeKittiFlow(flow)}) {
    EXPECT_TRUE(ParseFlow(bytes)->allclose(flow, 0, 0, /*equal_nan=*/true));
    EXPECT_FALSE(ParseFlow(bytes.substr(0, bytes.size() - 30)).ok());
  }
  EXPECT_TRUE(ParseFlow(EncodeKittiFlow(at::full({2, 1, 1}, 600.0)))
                  ->isnan()
                  .all()
                  .item<bool>());
  EXPECT_THAT(ParseFlow("PIEH\xff\xff\xff\x7f\xff\xff\xff\x7f"),
              IsBadInput("pixels"));
}

TEST(LayersTest, TheFlowExplainsTheFrames) {
  const std::vector<LayeredFrame> clip = RenderClip(3, 2, 64, 64);
  // Colour without brightness, which the light leaves alone.
  const auto hue = [](const at::Tensor& image) {
    return (image / image.sum(2, true).clamp_min(1)).movedim(2, 0).unsqueeze(0);
  };
  const auto error = [&](const at::Tensor& flow) {
    return (kernels::Warp(hue(clip[1].image), flow.view({1, 1, 2, 64, 64}),
                          kernels::WholeFrames(1, 64, 64, at::kCPU))[0] -
            hue(clip[0].image))
        .abs()
        .quantile(0.7)
        .item<float>();
  };
  EXPECT_LT(error(clip[0].flow), 0.5 * error(at::zeros({2, 64, 64})));
}

TEST(AugmentTest, CropsLieInTheirCanvasesAtAnySize) {
  BrightFlowConfig config;
  config.mutable_augment()->set_crop_height(48);
  config.mutable_augment()->set_crop_width(64);
  config.mutable_augment()->set_warp_margin(20);
  config.mutable_augment()->set_eraser_chance(1);
  config.mutable_loss()->set_selfsup_margin(8);
  config.mutable_loss()->set_full_size_warping(true);
  config.mutable_model()->set_corrector(ModelConfig::FRAMES);
  std::vector<Example> examples;
  for (uint64_t key = 0; key < 40; ++key) {
    const at::Tensor pair =
        at::randint(256,
                    {2, static_cast<int64_t>(32 + 7 * key),
                     static_cast<int64_t>(300 - 6 * key), 3},
                    at::kByte);
    const at::Tensor before = pair.clone();
    examples.push_back(Augment(pair, config, key));
    EXPECT_TRUE(pair.equal(before) &&
                Augment(pair, config, key)
                    .at("student")
                    .equal(examples.back().at("student")));
  }
  const Batch batch = Collate(examples);
  for (const std::string name : {"plain", "jittered"}) {
    const auto frames = [&](const std::string& key) {
      return batch.tensors.at(key).flatten(0, 1);
    };
    const at::Tensor seen =
        kernels::Warp(frames(name + "_canvas").movedim(3, 1).to(at::kFloat),
                      at::zeros({80, 1, 2, 48, 64}), frames("frames"));
    EXPECT_TRUE(seen.squeeze(1).movedim(1, 3).round().to(at::kByte).equal(
        frames(name)));
  }
  EXPECT_TRUE((batch.tensors.at("keep").flatten(2).amin(2).sum(1) == 1)
                  .all()
                  .item<bool>());
}

}  // namespace
}  // namespace quintet::brightflow
