#include "data/formats/gltf.h"

#include <cmath>
#include <map>

#include "absl/strings/str_cat.h"
#include "data/formats/json.h"

namespace quintet {
namespace {

constexpr int kCubeVertices = 36;

template <class T>
std::string Raw(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

// Twelve triangles, anticlockwise from outside: all positions, then all
// normals.
std::string UnitCube() {
  std::string positions, normals;
  for (int axis = 0; axis < 3; ++axis) {
    for (const float side : {-1.0f, 1.0f}) {
      for (const int corner : {0, 1, 3, 0, 3, 2}) {
        std::array<float, 3> position = {}, normal = {};
        normal[axis] = side;
        position[axis] = side / 2;
        position[(axis + 1) % 3] = (corner % 2 == 0 ? -0.5f : 0.5f) * side;
        position[(axis + 2) % 3] = corner < 2 ? -0.5f : 0.5f;
        positions += Raw(position);
        normals += Raw(normal);
      }
    }
  }
  return positions + normals;
}

Json Material(const GltfBox& box) {
  Json colour = Json::array();
  for (const uint8_t channel : box.colour)
    colour.push_back(std::pow(channel / 255.0, 2.2));  // glTF's are linear.
  colour.push_back(box.opacity);
  return {{"pbrMetallicRoughness",
           {{"baseColorFactor", colour}, {"metallicFactor", 0}}},
          {"alphaMode", box.opacity < 1 ? "BLEND" : "OPAQUE"}};
}

Json Accessor(size_t offset) {
  constexpr int kFloat = 5126;
  return {{"bufferView", 0},
          {"byteOffset", offset},
          {"componentType", kFloat},
          {"count", kCubeVertices},
          {"type", "VEC3"}};
}

std::string Chunk(std::string_view type, std::string content, char padding) {
  content.append((4 - content.size() % 4) % 4, padding);
  return absl::StrCat(Raw(static_cast<uint32_t>(content.size())), type,
                      content);
}

}  // namespace

std::string EncodeGlb(const std::vector<GltfBox>& boxes) {
  constexpr int kArrayBuffer = 34962;
  const std::string cube = UnitCube();
  Json scene = {{"asset", {{"version", "2.0"}, {"generator", "Quintet"}}},
                {"scene", 0}};
  scene["buffers"][0] = {{"byteLength", cube.size()}};
  scene["bufferViews"][0] = {{"buffer", 0},
                             {"byteLength", cube.size()},
                             {"byteStride", sizeof(float[3])},
                             {"target", kArrayBuffer}};
  scene["accessors"] = {Accessor(0), Accessor(cube.size() / 2)};
  scene["accessors"][0]["min"] = {-0.5, -0.5, -0.5};
  scene["accessors"][0]["max"] = {0.5, 0.5, 0.5};
  std::map<std::pair<std::array<uint8_t, 3>, float>, size_t> meshes;
  for (size_t index = 0; index < boxes.size(); ++index) {
    const GltfBox& box = boxes[index];
    const auto [mesh, is_new] =
        meshes.emplace(std::pair(box.colour, box.opacity), meshes.size());
    if (is_new) {
      scene["materials"].push_back(Material(box));
      scene["meshes"][mesh->second]["primitives"][0] = {
          {"attributes", {{"POSITION", 0}, {"NORMAL", 1}}},
          {"material", mesh->second}};
    }
    scene["scenes"][0]["nodes"].push_back(index);
    scene["nodes"].push_back(
        {{"name", box.name},
         {"mesh", mesh->second},
         {"translation", box.centre},
         {"rotation", {0, std::sin(box.yaw / 2), 0, std::cos(box.yaw / 2)}},
         {"scale", box.size}});
  }
  const std::string chunks =
      Chunk("JSON", JsonText(scene), ' ') + Chunk({"BIN\0", 4}, cube, '\0');
  return absl::StrCat("glTF", Raw(uint32_t{2}),
                      Raw(static_cast<uint32_t>(12 + chunks.size())), chunks);
}

}  // namespace quintet
