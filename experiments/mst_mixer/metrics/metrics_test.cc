// The parity test compares whole corpora with the official scorers. These are
// the rules that its sentences do not reach.

#include <zip.h>

#include <cmath>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "data/testing/status_and_files.h"
#include "experiments/mst_mixer/metrics/meteor.h"
#include "experiments/mst_mixer/metrics/overlap.h"
#include "experiments/mst_mixer/metrics/ptb.h"
#include "experiments/mst_mixer/metrics/stemmer.h"
#include "experiments/mst_mixer/metrics/wups.h"

namespace quintet::mst_mixer {
namespace {

using testing::ElementsAre;

Attempt Pair(std::string_view said, std::string_view wanted) {
  return {SplitWords(said), {SplitWords(wanted)}};
}

// thing > {animal > {dog, goose}, rock}, and two unrelated verbs.
WordNet TinyWordNet() {
  const Path folder = NewFolder();
  const auto write = [&](const std::string& part,
                         const std::vector<std::pair<std::string, int>>& tree) {
    constexpr size_t kLine = 60;
    std::string index, data;
    for (const auto& [word, parent] : tree) {
      index += absl::StrFormat("%s n 1 0 1 0 %08d\n", word, data.size());
      std::string line = absl::StrFormat(
          "%08d 03 n 01 %s 0 %s |", data.size(), word,
          parent < 0 ? "000"
                     : absl::StrFormat("001 @ %08d n 0000", parent * kLine));
      line.resize(kLine - 1, ' ');
      data += line + "\n";
    }
    ASSERT_OK(WriteFile(folder / ("index." + part), index));
    ASSERT_OK(WriteFile(folder / ("data." + part), data));
    ASSERT_OK(WriteFile(folder / (part + ".exc"), "geese goose\n"));
  };
  write("noun",
        {{"thing", -1}, {"animal", 0}, {"dog", 1}, {"goose", 1}, {"rock", 0}});
  write("verb", {{"eat", -1}, {"bake", -1}});
  write("adj", {{"red", -1}});
  write("adv", {{"soon", -1}});
  return WordNet::Open(folder).value();
}

TEST(PtbTest, SplitsAsStanfordsTokenizerDoes) {
  for (const auto& [text, words] : std::vector<std::array<const char*, 2>>{
           {"He can't, and CANNOT; it’s gonna...",
            "he ca n't and can not it 's gon na"},
           {"Mr. O'Neil's T-shirt (e.g. $5.50)?",
            "mr. o'neil 's t-shirt -lrb- e.g. $ 5.50 -rrb-"},
           {"yes.he is,no -- 1,000 and/or 7:45",
            "yes.he is no 1,000 and/or 7:45"},
           {"\"café\" \xFF 'ok' !", "café ok"}}) {
    EXPECT_EQ(absl::StrJoin(PtbWords(text), " "), words);
  }
}

TEST(StemmerTest, FollowsSnowball) {
  for (const auto& [word, stem] :
       std::vector<std::array<const char*, 2>>{{"hopping", "hop"},
                                               {"hoping", "hope"},
                                               {"cries", "cri"},
                                               {"ties", "tie"},
                                               {"gas", "gas"},
                                               {"agreed", "agre"},
                                               {"dying", "die"},
                                               {"earrings", "earring"},
                                               {"says", "say"},
                                               {"generously", "generous"},
                                               {"relational", "relat"},
                                               {"'s", "'s"}}) {
    EXPECT_EQ(Stem(word), stem);
  }
}

TEST(OverlapTest, AnEmptyAnswerScoresNothing) {
  const std::vector attempts = {Pair("", "a b"), Pair("c d e f", "c d e f")};
  EXPECT_THAT(RougeL(attempts).each, ElementsAre(0, 1));
  EXPECT_THAT(CiderD(attempts).each, ElementsAre(0, testing::DoubleEq(10)));
  EXPECT_NEAR(Bleu(attempts)[3].all, std::exp(1 - 6.0 / 4), 1e-8);
}

TEST(WupsTest, UsesDepthsAndTheVerbsImaginaryRoot) {
  const WordNet net = TinyWordNet();
  EXPECT_DOUBLE_EQ(net.Similarity("dogs", "geese"), 2.0 / 3);
  EXPECT_DOUBLE_EQ(net.Similarity("dog", "rock"), 2.0 / 5);
  EXPECT_DOUBLE_EQ(net.Similarity("eat", "dog"), 2.0 / 6);
  EXPECT_EQ(net.Similarity("dog", "eat"), 0);
  EXPECT_THAT(ContentLemmas("The geese, baking", net, {"the"}),
              ElementsAre("goose", "bake"));
  const auto similarity = [&](const std::string& a, const std::string& b) {
    return net.Similarity(a, b);
  };
  const Attempt attempt = Pair("dog unknown", "goose");
  EXPECT_DOUBLE_EQ(Wups(attempt, "CW", 0, similarity), 2.0 / 3);
  EXPECT_DOUBLE_EQ(Wups(attempt, "CW", 0.9, similarity), 0.2 / 3);
  EXPECT_EQ(Wups(attempt, "DB", 0, similarity), 0);
}

TEST(MeteorTest, ReadsEveryStageFromItsTables) {
  const Path folder = NewFolder();
  const std::vector attempts = {
      Pair("the dog walks", "the dog walking"), Pair("the sofas", "the couch"),
      Pair("a lot of", "plenty"), Pair("the dog", "dog the")};
  EXPECT_THAT(MeteorTables::Read(folder, attempts),
              IsBadInput("meteor-1.5.jar"));
  zip_t* jar =
      zip_open((folder / "meteor-1.5.jar").c_str(), ZIP_CREATE, nullptr);
  for (const auto& [name, text] :
       {std::pair("function/english.words", "the\n"),
        {"synonym/english.synsets", "couch\n1 2\nsofa\n2\n"},
        {"synonym/english.exceptions", "goose\ngeese\n"}})
    zip_file_add(jar, name, zip_source_buffer(jar, text, strlen(text), 0), 0);
  ASSERT_EQ(zip_close(jar), 0);
  ASSERT_OK(MakeFolders(folder / "data"));
  ASSERT_OK(
      WriteFile(folder / "data/paraphrase-en.gz", "0.1\nplenty\na lot of\n"));

  const CorpusScore score =
      Meteor(attempts, MeteorTables::Read(folder, attempts).value());
  EXPECT_THAT(score.each, testing::Pointwise(testing::DoubleEq(),
                                             {1.45 / 1.75, 0.85, 0.6, 0.4}));
}

}  // namespace
}  // namespace quintet::mst_mixer
