#include <png.h>
#include <torch/torch.h>

#include "absl/strings/str_replace.h"
#include "data/formats/csv.h"
#include "data/formats/idx.h"
#include "data/formats/npy.h"
#include "data/formats/png.h"
#include "data/formats/safetensors.h"
#include "data/testing/status_and_files.h"

namespace quintet {
namespace {

using std::string_literals::operator""s;

std::string SafetensorsOf(const std::string& header, size_t data_bytes) {
  return IntegerBytes<uint64_t>(header.size()) + header +
         std::string(data_bytes, '\0');
}

TEST(Safetensors, ReadsBackWhatItWrote) {
  const Path path = NewFolder() / "a.safetensors";
  const Safetensors written = {{{"flag", at::tensor({1, 0, 1}).to(at::kBool)},
                                {"strided \"é\"", at::randn({3, 5}).t()},
                                {"scalar", at::scalar_tensor(7, at::kLong)},
                                {"empty", at::empty({0, 2}, at::kBFloat16)}},
                               {{"note", "line\n"}}};
  ASSERT_OK(WriteSafetensors(path, written, Durability::kDurable));
  const Safetensors read = ParseFile(path, ParseSafetensors).value();
  EXPECT_EQ(read.metadata, written.metadata);
  const std::map tensors(read.tensors.begin(), read.tensors.end());
  for (const auto& [name, tensor] : written.tensors) {
    EXPECT_TRUE(tensors.at(name).equal(tensor) &&
                tensors.at(name).dtype() == tensor.dtype())
        << name;
  }
  const std::string bytes = Bytes(path);
  for (size_t size = 0; size < bytes.size(); ++size)
    EXPECT_FALSE(ParseSafetensors(bytes.substr(0, size)).ok()) << size;
}

TEST(Safetensors, ReadsPythons) {
  const Safetensors file =
      ParseFile("data/formats/testdata/two.safetensors", ParseSafetensors)
          .value();
  EXPECT_TRUE(file.tensors.at(0).second.equal(at::arange(6).view({2, 3})));
  EXPECT_TRUE(file.tensors.at(1).second.equal(file.tensors[0].second > 2));
}

TEST(Safetensors, RefusesLies) {
  const auto one = [](const std::string& shape, const std::string& offsets,
                      size_t bytes) {
    return ParseSafetensors(SafetensorsOf(R"({"a":{"dtype":"F32","shape":)" +
                                              shape + R"(,"data_offsets":)" +
                                              offsets + "}}",
                                          bytes));
  };
  EXPECT_TRUE(one("[2]", "[0,8]", 8).ok());
  EXPECT_THAT(one("[2]", "[0,8]", 9), IsBadInput("after the last tensor"));
  EXPECT_THAT(one("[1]", "[4,8]", 8), IsBadInput("claims bytes 4 to 8"));
  EXPECT_THAT(one("[1000000000000]", "[0,8]", 8),
              IsBadInput("expected 4000000000000 bytes"));
  EXPECT_THAT(one("[4294967296,4294967296]", "[0,0]", 0),
              IsBadInput("impossible shape"));
  EXPECT_THAT(one("[-1]", "[0,0]", 0), IsBadInput("whole numbers"));
  EXPECT_THAT(
      one(std::string(100000, '[') + std::string(100000, ']'), "[0,0]", 0),
      IsBadInput("whole numbers"));
}

TEST(Npy, ReadsNumPysVariantsAndItsOwn) {
  const at::Tensor want = at::arange(6.0).view({2, 3});
  for (const char* name : {"big_endian_column_major.npy", "uint16.npy"}) {
    EXPECT_TRUE(ParseFile(Path("data/formats/testdata") / name, ParseNpy)
                    ->to(at::kFloat)
                    .equal(want))
        << name;
  }
  for (const at::Tensor& array : {want.t(), want[0], want[0][1]})
    EXPECT_TRUE(ParseNpy(EncodeNpy(array))->equal(array));
  EXPECT_THAT(ParseNpy(absl::StrReplaceAll(EncodeNpy(want), {{"<f4", "<U1"}})),
              IsBadInput("found the type '<U1'"));
  EXPECT_THAT(ParseNpy(EncodeNpy(want).substr(0, 140)),
              IsBadInput("expected 24 bytes"));
}

TEST(Idx, ReadsBigEndianShapes) {
  const std::string header = "\0\0\x08\x02\0\0\0\x02\0\0\x01\x00"s;
  EXPECT_EQ(ParseIdx(header + std::string(512, '\7'))->sum(1)[1].item<int>(),
            7 * 256);
  EXPECT_THAT(ParseIdx(header + "short"), IsBadInput("expected 512 bytes"));
  EXPECT_THAT(ParseIdx("<html>Not found</html>"),
              IsBadInput("expected an IDX file"));
  EXPECT_THAT(ParseIdx("\x1f\x8b\x08\0\0\0\0\0\0\3"s), IsBadInput("cut short"));
}

TEST(Png, DecodesToTheSamePixels) {
  const at::Tensor image =
      at::randint(256, {5, 7, 3}, at::kByte).transpose(0, 1);
  const std::string bytes = EncodePng(image);
  png_image png = {.version = PNG_IMAGE_VERSION};
  ASSERT_TRUE(
      png_image_begin_read_from_memory(&png, bytes.data(), bytes.size()));
  const at::Tensor decoded = at::empty({png.height, png.width, 3}, at::kByte);
  ASSERT_TRUE(
      png_image_finish_read(&png, nullptr, decoded.data_ptr(), 0, nullptr));
  EXPECT_TRUE(decoded.equal(image));
}

TEST(Csv, TextStaysText) {
  EXPECT_EQ(CsvCell("=SUM(A1)"), "'=SUM(A1)");
  EXPECT_EQ(CsvCell("-cmd"), "'-cmd");
  EXPECT_EQ(CsvCell("-1.5"), "-1.5");
  EXPECT_EQ(CsvCell("a,\"b\"\n"), "\"a,\"\"b\"\"\n\"");
  EXPECT_EQ(CsvCell(""), "");
}

}  // namespace
}  // namespace quintet
