#include "data/testing/readers.h"

#include "experiments/brightflow/data/pairs.h"

namespace quintet {

std::vector<Reader> Readers() {
  const std::string list = "FlyingChairs_train_val.txt";
  std::map<std::string, std::string> files = {{list, "1\n2\n1\n"}};
  for (const char* pair : {"00001", "00002", "00003"}) {
    for (const char* part : {"_img1.ppm", "_img2.ppm", "_flow.flo"})
      files[absl::StrCat("data/", pair, part)] = "";
  }
  const auto read = [](const Path& folder) -> Reading {
    ASSIGN_OR_RETURN(
        const auto pairs,
        brightflow::FindPairs({folder, "train", brightflow::DataConfig()}));
    std::string names;
    for (const brightflow::FramePair& pair : pairs) names += pair.name;
    return names;
  };
  std::vector<Reader> readers;
  AddFolderReaders(files, Reader::kText, {list}, read, readers);
  return readers;
}

}  // namespace quintet
