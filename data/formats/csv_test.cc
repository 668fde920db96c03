#include "data/formats/csv.h"

#include <random>

#include "absl/strings/str_join.h"
#include "data/testing/status_and_files.h"

namespace quintet {
namespace {

using testing::ElementsAre;

TEST(CsvTest, SpreadsheetsFormsReadAlike) {
  for (const char* text :
       {"id,text\n1,\"a, \"\"b\"\"\"\n2,\n",
        "\xEF\xBB\xBFID;Text;\r\n;;\r\n1;\"a, \"\"b\"\"\";\r\n2;;\r\n\r\n",
        "\nid\ttext\r1\ta, \"b\"\r2\t",
        " id , text\n1 , \"a, \"\"b\"\"\" \n2,"}) {
    SCOPED_TRACE(text);
    const CsvTable table = ParseCsv(text).value();
    EXPECT_EQ(table.Column("text").value(), 1);
    ASSERT_EQ(table.rows.size(), 2);
    EXPECT_THAT(table.rows[0].cells, ElementsAre("1", "a, \"b\""));
    EXPECT_THAT(table.rows[1].cells, ElementsAre("2", ""));
  }
}

TEST(CsvTest, ErrorsNameTheLine) {
  EXPECT_THAT(ParseCsv("a,b\n\"1\n\",2\n3\n"), IsBadInput("line 4"));
  EXPECT_THAT(ParseCsv("a,b\n1,\"2\n"), IsBadInput("line 2: a quote"));
  EXPECT_THAT(ParseCsv("a\n\"1\"2\n"), IsBadInput("closing quote"));
  EXPECT_THAT(ParseCsv(std::string(5000, ',')), IsBadInput("over 1024"));
  EXPECT_THAT(ParseCsv("\n"), IsBadInput("header"));
  EXPECT_THAT(ParseCsv("a,A\n")->Column("a"), IsBadInput("one column"));
}

TEST(CsvTest, ReadsBackWhatItWrites) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<std::string> cells(3, "x");
    std::vector<std::string> written;
    for (std::string& cell : cells) {
      for (unsigned i = random() % 6; i > 0; --i)
        cell += "a,;\"\n\t "[random() % 7];
      written.push_back(CsvCell(cell += "y"));
    }
    const CsvTable table =
        ParseCsv("a,b,c\n" + absl::StrJoin(written, ",")).value();
    EXPECT_EQ(table.rows.at(0).cells, cells);
  }
}

}  // namespace
}  // namespace quintet
