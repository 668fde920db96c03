#include "data/formats/npz.h"

#include <ATen/ATen.h>

#include "data/testing/status_and_files.h"

namespace quintet {
namespace {

std::string Fixture() { return Bytes("data/formats/testdata/objects.npz"); }

TEST(Npz, ReadsOnlyWhatIsAskedFor) {
  const NamedTensors arrays =
      ParseNpz(Fixture(), {"absent", "plain", "angles", "nothing"}).value();
  ASSERT_EQ(arrays.size(), 3);
  EXPECT_TRUE(
      at::equal(arrays[0].second, at::arange(6, at::kShort).view({2, 3})));
  EXPECT_TRUE(
      at::equal(arrays[1].second, at::tensor({0.5, 1.5, 2.5, 3.5, -4.0, 5.0})));
  EXPECT_TRUE(arrays[2].second.isnan().item<bool>());
}

TEST(Npz, RefusesObjectsThatAreNotNumbers) {
  EXPECT_THAT(ParseNpz(Fixture(), {"hostile"}),
              IsBadInput("hostile: expected numbers, but object 1"));
  EXPECT_THAT(ParseNpz(Fixture(), {"pair"}), IsBadInput("object 0"));
}

TEST(Npz, WritesWhatItReadsAndNoticesDamage) {
  const Path path = NewFolder() / "arrays.npz";
  const at::Tensor values = at::arange(2000, at::kFloat).view({50, 40}).t();
  ASSERT_OK(WriteNpz(path, {{"values", values}}));
  std::string bytes = Bytes(path);
  EXPECT_TRUE(at::equal(ParseNpz(bytes, {"values"}).value()[0].second, values));
  EXPECT_THAT(ParseNpz(bytes.substr(0, 500), {"values"}),
              IsBadInput("cut short"));
  EXPECT_THAT(ParseNpz("", {"values"}), IsBadInput("zip archive"));
  bytes[bytes.size() / 2] ^= 1;
  EXPECT_THAT(ParseNpz(bytes, {"values"}), IsBadInput("values.npy is damaged"));
  EXPECT_FALSE(WriteNpz(path / "below_a_file", {{"values", values}}).ok());
}

}  // namespace
}  // namespace quintet
