// Generated dialogs about videos that do not exist, in AVSD's layout.
//
// A video has a colour, an action, an object and a sound. Each shows only in
// one feature stream, in about half of its rows, under noise. Its place shows
// only in the caption. A dialog asks for each once.

#ifndef QUINTET_EXPERIMENTS_MST_MIXER_DATA_DEMO_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_DATA_DEMO_H_

#include "data/files.h"

namespace quintet::mst_mixer {

// The folder, written on first use. It also holds a vocabulary.
absl::StatusOr<Path> DemoFolder();

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_DATA_DEMO_H_
