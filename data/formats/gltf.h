// Writes a scene of boxes as binary glTF 2.0 (.glb).

#ifndef QUINTET_DATA_FORMATS_GLTF_H_
#define QUINTET_DATA_FORMATS_GLTF_H_

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace quintet {

// In metres, with y up.
struct GltfBox {
  std::string name;
  std::array<float, 3> centre;
  std::array<float, 3> size;
  float yaw = 0;                  // Radians about y.
  std::array<uint8_t, 3> colour;  // sRGB
  float opacity = 1;
};

// Each box is a named node that scales one shared cube. There is at least one.
std::string EncodeGlb(const std::vector<GltfBox>& boxes);

}  // namespace quintet

#endif  // QUINTET_DATA_FORMATS_GLTF_H_
