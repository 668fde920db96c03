#include <H5Cpp.h>
#include <torch/torch.h>

#include <random>

#include "data/formats/npy.h"
#include "data/testing/status_and_files.h"
#include "experiments/mst_mixer/data/demo.h"
#include "experiments/mst_mixer/data/question_set.h"
#include "experiments/mst_mixer/data/splits.h"

namespace quintet::mst_mixer {
namespace {

using testing::ElementsAre;
using testing::Pointee;

const Tokenizer& DemoTokenizer() {
  static const auto* const kTokenizer =
      new Tokenizer(Tokenizer::Parse(Bytes(*DemoFolder() / "vocab.json"),
                                     Bytes(*DemoFolder() / "merges.txt"))
                        .value());
  return *kTokenizer;
}

TEST(TokenizerTest, AnyTextComesBackAndStaysText) {
  std::mt19937 random(1);
  const std::vector<std::string> parts = {" ",  "the", " person", "é",   "人",
                                          "\n", "7",   "</s>",    "<s5>"};
  for (int trial = 0; trial < 300; ++trial) {
    std::string text;
    for (unsigned i = random() % 12; i > 0; --i)
      text += parts[random() % parts.size()];
    const Tokens tokens = DemoTokenizer().Encode(text);
    EXPECT_EQ(DemoTokenizer().Decode(tokens), text);
    for (const int64_t token : tokens)
      EXPECT_TRUE(token > kUnknownToken &&
                  token < PlaceHolderToken(DemoTokenizer().size()));
  }
  EXPECT_EQ(DemoTokenizer().Decode(DemoTokenizer().Encode("a\xFF"
                                                          "b")),
            "a\uFFFDb");
  EXPECT_EQ(DemoTokenizer().Encode(std::string(100000, 'z')).size(), 100000);
}

TEST(TokenizerTest, RefusesFilesThatDoNotFit) {
  const std::string vocabulary =
      R"({"<s>": 0, "<pad>": 1, "</s>": 2, "<unk>": 3, "a": 4})";
  EXPECT_THAT(Tokenizer::Parse(vocabulary, "a a\r\n"),
              IsBadInput("merges.txt"));
  EXPECT_THAT(Tokenizer::Parse(R"({"a": 0})", ""), IsBadInput("BART's"));
  EXPECT_THAT(Tokenizer::Parse(R"({"a": 99999999999})", ""),
              IsBadInput("each id"));
}

TEST(SequenceTest, DropsTheOldestHistoryAndThenTheCaption) {
  const Prompt prompt = {{{10, 11, 12}}, {{20}, {21}, {30}, {31}}, {40}};
  ModelConfig model;
  const auto text = [&](int limit) {
    model.set_max_position_embeddings(limit);
    Tokens tokens = BuildSequence(model, prompt, 2).value().tokens;
    EXPECT_LE(tokens.size(), limit);
    std::erase_if(tokens,
                  [](int64_t token) { return token < 10 || token > 40; });
    return tokens;
  };
  EXPECT_THAT(text(30), ElementsAre(10, 11, 12, 20, 21, 30, 31, 40));
  EXPECT_THAT(text(29), ElementsAre(10, 11, 12, 30, 31, 40));
  EXPECT_THAT(text(25), ElementsAre(10, 11, 12, 40));
  EXPECT_THAT(text(20), ElementsAre(10, 40));
  EXPECT_THAT(BuildSequence(model, prompt, 3), IsBadInput("take 23 positions"));
}

TEST(CorpusTest, ResultsAreMatchedByVideoAndTurn) {
  const Corpus references = ParseDialogs(R"({
      "images": [{"name": "A_1", "id": 1}, {"name": "B_2", "id": 2}, {"name": "C_2", "id": 3}],
      "annotations": [{"image_id": 2, "caption": "x"}, {"image_id": 2, "caption": "y"}]})")
                                .value();
  EXPECT_THAT(references.turn(1).answers, ElementsAre("x", "y"));
  const Results results = ParseResults(R"({"dialogs": [
      {"image_id": "C", "dialog": [{"answer": "no"}, {"answer": "another turn"}]},
      {"image_id": "B", "dialog": [{"answer": 2}]},
      {"image_id": "A", "dialog": [{"answer": "no"}, {"answer": "yes"}]}]})")
                              .value();
  EXPECT_THAT(results.Find(references, 0), Pointee(testing::Eq("yes")));
  EXPECT_THAT(results.Find(references, 1), Pointee(testing::Eq("2")));
  EXPECT_EQ(results.Find(references, 2), nullptr);
}

TEST(CorpusTest, ErrorsNameThePlace) {
  EXPECT_THAT(
      ParseDialogs(
          R"({"dialogs": [{"image_id": "A", "dialog": [{"question": []}]}]})"),
      IsBadInput("dialogs[0]: dialog[0]: expected text"));
  EXPECT_THAT(ParseDialogs("{\"dialogs\": [\n}"), IsBadInput("line 2"));
  EXPECT_THAT(ParseDialogs(std::string(9999, '[') + std::string(9999, ']')),
              IsBadInput("nests"));
  EXPECT_THAT(ParseQuestionTable("video,question,qid\n1,a,0\n1,b,0\n"),
              IsBadInput("line 3"));
  EXPECT_THAT(ParseResults("[]"), IsBadInput("{video: {qid: answer}}"));
}

TEST(SplitsTest, OneFileIsSplitByVideo) {
  DataConfig data;
  data.set_path(*DemoFolder() / "val.json");
  const Corpus train = ReadSplit(data, false, "train").value();
  const Corpus held_out = ReadSplit(data, false, "val").value();
  EXPECT_EQ(train.questions.size(), 270);
  ASSERT_EQ(held_out.questions.size(), 30);
  for (size_t i = 0; i < train.questions.size(); ++i) {
    for (size_t j = 0; j < held_out.questions.size(); ++j)
      ASSERT_NE(train.dialog(i).video, held_out.dialog(j).video);
  }
}

ModelConfig NarrowNextQa() {
  ModelConfig model;
  model.set_task(ModelConfig::NEXTQA);
  model.set_d_i3d_rgb(3);
  model.set_d_i3d_flow(2);
  return model;
}

TEST(FeaturesTest, ReadsHdf5OfAnyNumberType) {
  const Path folder = NewFolder();
  const at::Tensor values = at::randn({2, 4, 5}, at::kDouble);
  {
    const H5::H5File file(folder / "app_mot_val.h5", H5F_ACC_TRUNC);
    const std::array<hsize_t, 3> shape = {2, 4, 5};
    const std::array<int64_t, 2> ids = {13496244575, 7};
    file.createDataSet("ids", H5::PredType::NATIVE_INT64,
                       H5::DataSpace(1, shape.data()))
        .write(ids.data(), H5::PredType::NATIVE_INT64);
    file.createDataSet("feat", H5::PredType::NATIVE_DOUBLE,
                       H5::DataSpace(3, shape.data()))
        .write(values.data_ptr(), H5::PredType::NATIVE_DOUBLE);
  }
  ModelConfig model = NarrowNextQa();
  const auto features = Features::Open(model, {folder}).value();
  EXPECT_TRUE(at::equal(features->Read("13496244575").value()[1],
                        values[0].slice(1, 3).to(at::kFloat)));
  EXPECT_THAT(features->Check("8"), IsBadInput("the video '8'"));
  model.set_d_i3d_flow(3);
  EXPECT_THAT(Features::Open(model, {folder}), IsBadInput("[2, rows, 6]"));
  ASSERT_OK(WriteFile(folder / "app_mot_test.h5", "not HDF5"));
  EXPECT_THAT(Features::Open(model, {folder}), IsBadInput("app_mot_test.h5"));
}

TEST(FeaturesTest, RefusesBadArrays) {
  const Path folder = NewFolder();
  const auto save = [&](const std::string& video, const at::Tensor& motion) {
    for (const auto& [stream, rows] :
         {std::pair("app", at::ones({4, 3})), {"mot_testset", motion}}) {
      ASSERT_OK(MakeFolders(folder / stream));
      ASSERT_OK(WriteFile(folder / stream / (video + ".npy"), EncodeNpy(rows)));
    }
  };
  save("good", at::ones({6, 1, 2}, at::kByte));
  save("wide", at::ones({6, 4}));
  save("empty", at::ones({0, 2}));
  save("nan", at::full({6, 2}, NAN));
  const auto features = Features::Open(NarrowNextQa(), {folder}).value();
  EXPECT_TRUE(at::equal(features->Read("good").value()[1], at::ones({6, 2})));
  EXPECT_THAT(features->Read("wide"),
              IsBadInput("wide.npy: expected [rows, 2]"));
  EXPECT_THAT(features->Read("empty"), IsBadInput("found [0, 2]"));
  EXPECT_THAT(features->Read("nan"), IsBadInput("NaN"));
  EXPECT_THAT(features->Check("lost"), IsBadInput("app/lost.npy"));
  EXPECT_THAT(features->Check("../app/good"), IsBadInput("leads out"));
}

}  // namespace
}  // namespace quintet::mst_mixer
