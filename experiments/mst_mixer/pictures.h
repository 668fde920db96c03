#ifndef QUINTET_EXPERIMENTS_MST_MIXER_PICTURES_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_PICTURES_H_

#include <vector>

#include "experiments/mst_mixer/answering.h"
#include "lib/draw/picture.h"

namespace quintet::mst_mixer {

// For a few questions: the tokens that each mixer took as nodes, and the last
// one's two global graphs. The caption has the question and both answers.
absl::StatusOr<std::vector<Picture>> DrawPictures(const Answerer& answerer,
                                                  const QuestionSet& questions);

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_PICTURES_H_
