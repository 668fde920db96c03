#include "data/formats/image.h"

#include <ATen/ATen.h>
#include <turbojpeg.h>

#include "data/formats/png.h"
#include "data/formats/text_rows.h"
#include "data/testing/status_and_files.h"

namespace quintet {
namespace {

std::string Jpeg(const at::Tensor& image) {
  const std::unique_ptr<void, void (*)(tjhandle)> jpeg(tj3Init(TJINIT_COMPRESS),
                                                       &tj3Destroy);
  tj3Set(jpeg.get(), TJPARAM_QUALITY, 100);
  tj3Set(jpeg.get(), TJPARAM_SUBSAMP, TJSAMP_444);
  unsigned char* data = nullptr;
  size_t size = 0;
  tj3Compress8(jpeg.get(), image.data_ptr<uint8_t>(),
               static_cast<int>(image.size(1)), 0,
               static_cast<int>(image.size(0)), TJPF_RGB, &data, &size);
  std::string bytes(data, data + size);
  tj3Free(data);
  return bytes;
}

TEST(ImageTest, EveryKindReadsAsRgb) {
  at::manual_seed(0);
  const at::Tensor rgb = at::randint(256, {9, 14, 3}, at::kByte);
  const at::Tensor grey = rgb.select(2, 0);
  const at::Tensor wide = (rgb.to(at::kInt) * 257).to(at::kUInt16);
  EXPECT_TRUE(ParseImage(EncodePng(rgb))->equal(rgb));
  EXPECT_TRUE(ParseImage(EncodePng(wide))->equal(rgb));
  EXPECT_TRUE(
      ParseImage(EncodePng(grey))->equal(grey.unsqueeze(2).expand_as(rgb)));
  EXPECT_LE((ParseImage(Jpeg(rgb))->to(at::kInt) - rgb).abs().max().item<int>(),
            4);
  EXPECT_TRUE(ParseImage("P6 # by hand\n2 1\n255\nabcdef")
                  ->flatten()
                  .equal(at::arange(97, 103, at::kByte)));
  EXPECT_TRUE(ParseImage("P5 1 1 65535\n\x80\x80")
                  ->equal(at::full({1, 1, 3}, 128, at::kByte)));
}

TEST(ImageTest, WideValuesAreExact) {
  const at::Tensor depths =
      at::randint(65536, {5, 7}, at::kInt).to(at::kUInt16);
  EXPECT_TRUE(ParseWidePng(EncodePng(depths))->squeeze(2).equal(depths));
  EXPECT_THAT(ParseWidePng(EncodePng(at::zeros({2, 2}, at::kByte))),
              IsBadInput("of 8 bits"));
}

TEST(ImageTest, TruncatedAndOversizedFilesAreRefused) {
  const at::Tensor rgb = at::randint(256, {16, 16, 3}, at::kByte);
  for (const std::string& bytes :
       {EncodePng(rgb), Jpeg(rgb),
        std::string("P6 2 2 255\n") + std::string(40, 'x')}) {
    for (size_t size = 0; size + 30 < bytes.size(); size += 7)
      EXPECT_FALSE(ParseImage(bytes.substr(0, size)).ok()) << size;
  }
  EXPECT_THAT(ParseImage("P6 1000000 1000000 255\n"), IsBadInput("pixels"));
}

TEST(TextRowsTest, ReadsFilesAsPeopleSaveThem) {
  for (const std::string_view text :
       {"1 2.5\n3 4\n", "\xEF\xBB\xBF# title\r\n\r\n 1\t2.5 \r\n3,4 # last",
        "1.0e0  2.5\r3 +4"}) {
    std::vector<double> values;
    ASSERT_OK(ParseRows(text, [&](const TextRow& row) {
      RETURN_IF_ERROR(row.ExpectFields(2, 2, "two numbers"));
      values.insert(values.end(), {static_cast<double>(row.Integer(0).value()),
                                   row.Numbers(1, 1).value()[0]});
      return absl::OkStatus();
    }));
    EXPECT_THAT(values, testing::ElementsAre(1, 2.5, 3, 4));
  }
  EXPECT_THAT(
      ParseRows("1\n\nnan\n",
                [](const TextRow& row) { return row.Numbers(0, 1).status(); }),
      IsBadInput("line 3: expected a finite number in field 1, found 'nan'"));
}

TEST(TextRowsTest, NaturalOrder) {
  const std::vector<std::string> sorted = {"",   "a",   "a01", "a1",
                                           "a2", "a2b", "a10", "b0"};
  for (size_t i = 0; i < sorted.size(); ++i) {
    for (size_t j = 0; j < sorted.size(); ++j)
      EXPECT_EQ(NaturallyBefore(sorted[i], sorted[j]), i < j)
          << sorted[i] << " " << sorted[j];
  }
}

}  // namespace
}  // namespace quintet
