// Pictures and 3D scenes of a furnished room. Seen from above, +x is to the
// right and +z is down.

#ifndef QUINTET_EXPERIMENTS_MIME_VIEWS_H_
#define QUINTET_EXPERIMENTS_MIME_VIEWS_H_

#include <array>
#include <string>
#include <vector>

#include "experiments/mime/data/room.h"
#include "lib/draw/canvas.h"

namespace quintet::mime {

struct Scene {
  const Room& room;
  int walk;
  const Layout& layout;
  const std::vector<std::string>& types;
  float reach;
};

// Fitted to the floor, with labels, walked floor, humans and a one-metre bar. A
// thick edge is a piece's front.
Canvas DrawPlan(const Scene& scene, int side);

// 256 x 256 over the masks' whole span: only the floor, and solid boxes.
Canvas DrawTopView(const Scene& scene);

// A .glb file, moved by `origin` in x and z.
std::string SceneFile(const Scene& scene, std::array<double, 2> origin);

}  // namespace quintet::mime

#endif  // QUINTET_EXPERIMENTS_MIME_VIEWS_H_
