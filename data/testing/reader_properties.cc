// What every reader promises, whatever its format.

#include <random>

#include "absl/strings/str_replace.h"
#include "data/testing/readers.h"
#include "data/testing/status_and_files.h"

namespace quintet {
namespace {

const std::vector<Reader>& AllReaders() {
  static const auto* const kReaders = new std::vector(Readers());
  return *kReaders;
}

// A crash or an exception fails the test too.
void ExpectReadsOrRefuses(const Reader& reader, const std::string& bytes) {
  const Reading reading = reader.read(bytes);
  EXPECT_TRUE(reading.ok() || absl::IsInvalidArgument(reading.status()))
      << reading.status();
  EXPECT_LT(reading.status().message().size(), 2000);
}

std::string Damaged(std::string bytes, std::mt19937& random) {
  // Sizes that a header might claim, and what ends a field or opens a level.
  const std::vector<std::string> pieces = {"\xFF\xFF\xFF\x7F",
                                           "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF",
                                           std::string(4, '\0'),
                                           "99999999999999",
                                           "-1",
                                           "0",
                                           "1e999",
                                           "nan",
                                           "\"",
                                           "\n",
                                           ",",
                                           "[",
                                           "{"};
  for (unsigned changes = 1 + random() % 3; changes > 0 && !bytes.empty();
       --changes) {
    // Headers lie at either end.
    const size_t offset =
        random() %
        std::min<size_t>(bytes.size(), random() % 2 == 0 ? 200 : SIZE_MAX);
    const size_t at = random() % 4 == 0 ? bytes.size() - 1 - offset : offset;
    const std::string& piece = pieces[random() % pieces.size()];
    switch (random() % 4) {
      case 0:
        bytes[at] = static_cast<char>(random());
        break;
      case 1:
        bytes.replace(at, piece.size(), piece);
        break;
      case 2:
        bytes.insert(at, piece);
        break;
      default:
        bytes.erase(at, 1 + random() % 8);
    }
  }
  return bytes;
}

TEST(ReaderTest, ReadsItsSample) {
  ASSERT_FALSE(AllReaders().empty());
  for (const Reader& reader : AllReaders())
    EXPECT_EQ(reader.read(reader.sample).status(), absl::OkStatus())
        << reader.name;
}

TEST(ReaderTest, ReadsOrRefusesFilesThatAreCutShortOrDamaged) {
  for (const Reader& reader : AllReaders()) {
    std::mt19937 random(1);
    for (int trial = 0; trial < 300; ++trial) {
      SCOPED_TRACE(absl::StrCat(reader.name, ", trial ", trial));
      ExpectReadsOrRefuses(
          reader, trial % 5 == 0 ? reader.sample.substr(
                                       0, reader.sample.size() * trial / 300)
                                 : Damaged(reader.sample, random));
    }
  }
}

TEST(ReaderTest, ReadsOrRefusesDeepNesting) {
  for (const Reader& reader : AllReaders()) {
    SCOPED_TRACE(reader.name);
    ExpectReadsOrRefuses(reader,
                         std::string(200'000, '[') + std::string(200'000, ']'));
  }
}

TEST(ReaderTest, TextReadsTheSameAsEditorsSaveIt) {
  for (const Reader& reader : AllReaders()) {
    if (reader.kind != Reader::kText) continue;
    const std::string& text = reader.sample;
    const Reading clean = reader.read(text);
    for (const std::string& saved :
         {"\xEF\xBB\xBF" + text, absl::StrReplaceAll(text, {{"\n", "\r\n"}}),
          absl::StrReplaceAll(text, {{"\n", " \n"}}), text + "\n\n",
          text.substr(0, text.find_last_not_of('\n') + 1)})
      EXPECT_EQ(reader.read(saved), clean) << reader.name << ":\n" << saved;
    std::string wide = "\xFF\xFE";
    for (const char letter : text) wide += {letter, '\0'};
    EXPECT_THAT(reader.read(wide), IsBadInput("UTF-16")) << reader.name;
  }
}

}  // namespace
}  // namespace quintet
