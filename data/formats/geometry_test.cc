#include "data/formats/geometry.h"

#include <torch/torch.h>

#include "absl/strings/str_replace.h"
#include "data/formats/tensor_bytes.h"
#include "data/testing/status_and_files.h"

namespace quintet {
namespace {

using testing::ElementsAre;

absl::StatusOr<Geometry> Read(const std::string& name,
                              const std::string& bytes) {
  const Path path = NewFolder() / name;
  RETURN_IF_ERROR(WriteFile(path, bytes));
  return ReadGeometry(path);
}

at::Tensor TwoPoints() {
  return at::tensor({1.5f, 2.0f, -3.0f, 4.0f, 5.0f, 6.0f}).view({2, 3});
}

TEST(Xyz, ReadsAsPeopleAndProgramsSaveIt) {
  for (const char* text :
       {"1.5 2 -3\n4 5 6\n", "\xEF\xBB\xBF 1.5\t2\t-3 \r\n\r\n4\t5\t6",
        "1.5 2 -3\r4 5 6\r", "x,y,z\n1.5, 2, -3\n+4,5,6e0\n,,\n",
        "My scan of 2026\n# metres\n2\n\"1.5\";\"2\";\"-3\"\n4;5;6;\n"}) {
    const absl::StatusOr<Geometry> cloud = Read("a.XYZ", text);
    ASSERT_OK(cloud.status());
    EXPECT_TRUE(cloud->points.equal(TwoPoints())) << text;
  }
}

TEST(Xyz, NamesTheLineAndTheCause) {
  EXPECT_THAT(
      Read("a.xyz", "1,5 2,0 3,0\n"),
      IsBadInput("line 1: expected a number such as -1.5, found '1,5'"));
  EXPECT_THAT(Read("a.xyz", "1,5;2;3\n"), IsBadInput("found '1,5'"));
  EXPECT_THAT(Read("a.xyz", "1 2 3\n\n4 5\n"),
              IsBadInput("line 3: expected 3 numbers"));
  EXPECT_THAT(Read("a.xyz", "1 2 x\n4 5 6\n"), IsBadInput("line 1"));
  EXPECT_THAT(Read("a.xyz", "1 2 3\n4 nan 6\n"),
              IsBadInput("point 2: expected finite"));
  EXPECT_THAT(Read("a.xyz", "5\n1 2 3\n"), IsBadInput("promises 5 points"));
  EXPECT_THAT(Read("a.xyz", std::string("1\0 \0", 4)), IsBadInput("UTF-16"));
  EXPECT_THAT(Read("a.xyz", ""), IsBadInput("a.xyz: it holds no line"));
}

TEST(Obj, ReadsPolygonsAndRelativeIndices) {
  const Geometry mesh = Read("a.obj",
                             "o square\r\nv 0 0 0\r\nv 1 0 0 1\r\nvn 0 0 1\nv "
                             "1 1 0\nv 0 1 0 # last\nf 1/1/1 2//1 -2 -1\n")
                            .value();
  EXPECT_EQ(mesh.points.size(0), 4);
  EXPECT_THAT(mesh.triangles, ElementsAre(0, 1, 2, 0, 2, 3));
  EXPECT_THAT(Read("a.obj", "v 0 0 0\nf 1 1 2\n"), IsBadInput("vertex 2 of 1"));
  EXPECT_THAT(Read("a.obj", "v 0 0\n"), IsBadInput("line 1"));
}

TEST(Ply, ReadsAsciiAndBothByteOrders) {
  const std::string properties =
      " 1.0\r\ncomment x\r\nelement vertex 2\r\nproperty uchar red\r\nproperty "
      "float z\r\nproperty float x\r\n"
      "property float y\r\nelement face 1\r\nproperty list uchar int "
      "vertex_indices\r\nend_header\r\n";
  const auto swapped = [](auto value) {
    std::string bytes = IntegerBytes(value);
    std::ranges::reverse(bytes);
    return bytes;
  };
  const std::string big = absl::StrCat(
      "ply\nformat binary_big_endian", properties, "r", swapped(-3.0f),
      swapped(1.5f), swapped(2.0f), "r", swapped(6.0f), swapped(4.0f),
      swapped(5.0f), "\3", swapped(0), swapped(1), swapped(0));
  for (const std::string& bytes : {"ply\r\nformat ascii" + properties +
                                       "9 -3 1.5 2\r\n9 6 4 5\r\n3 0 1 0\r\n",
                                   big}) {
    const Geometry mesh = Read("a.ply", bytes).value();
    EXPECT_TRUE(mesh.points.equal(TwoPoints()));
    EXPECT_THAT(mesh.triangles, ElementsAre(0, 1, 0));
  }
  EXPECT_TRUE(Read("a.ply", EncodePly(TwoPoints()))->points.equal(TwoPoints()));
  EXPECT_THAT(Read("a.ply", absl::StrReplaceAll(
                                big, {{"vertex 2", "vertex 9999999999999"}})),
              IsBadInput("is missing or damaged"));
}

TEST(SampleSurface, SpreadsPointsByArea) {
  const Geometry mesh = Read("a.obj",
                             "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nv 3 0 1\nv 0 "
                             "1 1\nf 1 2 3\nf 1 1 2\nf 4 5 6\n")
                            .value();
  const at::Tensor points = SampleSurface(mesh, 20000, 1).value();
  // A quarter about (1/3, 1/3, 0), and the rest about (1, 1/3, 1).
  EXPECT_TRUE(points.mean(0).allclose(
      at::tensor({1.0f / 12 + 0.75f, 1.0f / 3, 0.75f}), 0, 0.015));
  EXPECT_THAT(SampleSurface(Read("a.obj", "v 0 0 0\nf 1 1 1\n").value(), 1, 1),
              IsBadInput("no area"));
}

TEST(Ply, ReadsOnPastTheTrianglesOfALittleEndianMesh) {
  std::string bytes =
      "ply\nformat binary_little_endian 1.0\nelement vertex 4\nproperty float "
      "x\nproperty float y\nproperty float z\n"
      "property uchar red\nelement face 3\nproperty list uchar int "
      "vertex_indices\nend_header\n";
  for (const float x : {0, 3, 6, 9})
    bytes += IntegerBytes(x) + IntegerBytes(x + 1) + IntegerBytes(x + 2) + "r";
  for (const std::vector<int32_t>& face :
       {std::vector{2, 1, 0}, {0, 1, 2, 3}, {3, 2, 1}}) {
    bytes += static_cast<char>(face.size());
    for (const int32_t corner : face) bytes += IntegerBytes(corner);
  }
  const Geometry mesh = ParsePly(bytes).value();
  EXPECT_TRUE(at::equal(mesh.points, at::arange(12.0).view({4, 3})));
  EXPECT_THAT(mesh.triangles,
              testing::ElementsAre(2, 1, 0, 0, 1, 2, 0, 2, 3, 3, 2, 1));
  EXPECT_THAT(ParsePly(bytes.substr(0, bytes.size() - 31)),
              IsBadInput("face 1 of 3"));
}

}  // namespace
}  // namespace quintet
