#include "data/formats/torch_file.h"

#include <torch/torch.h>

#include "absl/strings/str_replace.h"
#include "data/testing/status_and_files.h"

namespace quintet {
namespace {

using std::string_literals::operator""s;

std::string Fixture(const std::string& name) {
  return Bytes("data/formats/testdata/" + name);
}

// A legacy file around these opcodes.
std::string Legacy(const std::string& opcodes) {
  return Fixture("legacy.pt").substr(0, 15) + "N.N." + opcodes + ".].";
}

TEST(TorchFile, ReadsEachContainerAndRunsNothing) {
  const at::Tensor base = at::arange(12.0).view({3, 4});
  for (const char* name : {"zip.pt", "zip_protocol4.pt", "legacy.pt"}) {
    SCOPED_TRACE(name);
    const TorchFile file = ParseTorchFile(Fixture(name)).value();
    ASSERT_EQ(file.tensors.size(), 6);
    EXPECT_EQ(file.tensors[0].first, "state_dict/module.whole");
    EXPECT_TRUE(file.tensors[0].second.equal(base));
    EXPECT_TRUE(
        file.tensors[1].second.equal(base.t().slice(0, 1).slice(1, 0, {}, 2)));
    EXPECT_TRUE(file.tensors[1].second.is_alias_of(file.tensors[0].second));
    EXPECT_TRUE(file.tensors[2].second.equal(base.to(at::kHalf)));
    EXPECT_TRUE(file.tensors[3].second[0].item<bool>());
    EXPECT_EQ(file.tensors[4].second.item<int64_t>(), int64_t{1} << 40);
    EXPECT_EQ(file.tensors[5].second.sizes(), at::IntArrayRef({0, 3}));
    EXPECT_EQ(file.numbers.at("global_step"), 0x1p33);
    EXPECT_EQ(file.numbers.at("hyper_parameters/rate"), -0.25);
    EXPECT_EQ(file.numbers.at("hyper_parameters/cycle/0"), 1.5);
    EXPECT_EQ(file.texts.at("hyper_parameters/name"), "café");
    EXPECT_FALSE(Exists("was_run"));
  }
}

TEST(TorchFile, RefusesEveryTruncation) {
  for (const char* name : {"zip.pt", "legacy.pt"}) {
    const std::string bytes = Fixture(name);
    for (size_t size = 0; size < bytes.size(); ++size)
      EXPECT_FALSE(ParseTorchFile(bytes.substr(0, size)).ok())
          << name << " " << size;
  }
}

TEST(TorchFile, RefusesDamagedData) {
  const std::string eleven = IntegerBytes(11.0f);
  EXPECT_THAT(ParseTorchFile(absl::StrReplaceAll(
                  Fixture("zip.pt"), {{eleven, IntegerBytes(12.0f)}})),
              IsBadInput("is damaged"));
  // The shape (3, 4) becomes (9, 4).
  EXPECT_THAT(ParseTorchFile(absl::StrReplaceAll(
                  Fixture("legacy.pt"), {{"K\3K\4\x86", "K\x09K\4\x86"}})),
              IsBadInput("outside its storage"));
}

TEST(TorchFile, BoundsNestingAndRepetition) {
  EXPECT_TRUE(ParseTorchFile(Legacy("N" + std::string(60, '\x85'))).ok());
  EXPECT_THAT(ParseTorchFile(Legacy("N" + std::string(1000000, '\x85'))),
              IsBadInput("nest more than"));
  std::string doubling = "N";
  for (int level = 0; level < 60; ++level) doubling += "2\x86";
  EXPECT_THAT(ParseTorchFile(Legacy(doubling)),
              IsBadInput("repeat each other"));
  EXPECT_THAT(ParseTorchFile(Legacy("\x8d\xff\xff\xff\xff\xff\xff\xff\x7f"s)),
              IsBadInput("cut short"));
}

}  // namespace
}  // namespace quintet
