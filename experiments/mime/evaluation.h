// Scores and draws layouts for a data set's rooms.

#ifndef QUINTET_EXPERIMENTS_MIME_EVALUATION_H_
#define QUINTET_EXPERIMENTS_MIME_EVALUATION_H_

#include <optional>
#include <string>
#include <vector>

#include "experiments/mime/model/sampler.h"
#include "lib/draw/canvas.h"
#include "lib/train/experiment.h"

namespace quintet::mime {

// What sampling needs.
struct Furnisher {
  // Layout `number` of a room. Its draws depend only on that, the room's name
  // and the seed.
  Job NewJob(const Room& room, int walk, int number) const;
  std::vector<Layout> Run(std::span<const Job> jobs) const {
    return Furnish(network, statistics, config.sampling(), jobs);
  }

  const MimeConfig& config;
  const Network& network;
  const Statistics& statistics;
};

// [height, width, 3] uint8
at::Tensor ImageOf(const Canvas& canvas);

// A room's id as one file name.
std::string FileStem(const std::string& id);

// `out` is where top views go, if the config asks for them.
absl::StatusOr<Scores> ScoreLayouts(const Furnisher& furnisher,
                                    const RoomDataset& data,
                                    const std::optional<Path>& out);

Picture DrawLayouts(const Furnisher& furnisher, const RoomDataset& data);

}  // namespace quintet::mime

#endif  // QUINTET_EXPERIMENTS_MIME_EVALUATION_H_
