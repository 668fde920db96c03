#include "data/testing/readers.h"

#include <torch/torch.h>

#include "data/formats/npy.h"
#include "experiments/mime/data/plan_file.h"
#include "experiments/mime/data/room_file.h"
#include "experiments/mime/data/room_folder.h"

namespace quintet {
namespace mime {
namespace {

std::vector<std::string> Types() { return {"double_bed", "wardrobe"}; }

Reading ReadPlan(std::string_view bytes) {
  ASSIGN_OR_RETURN(const Plan plan, ParsePlan(bytes, Types(), 3.1, 16));
  return LayoutText(plan, {}, Types(), nullptr, Json::object());
}

Reading ReadCatalogue(std::string_view bytes) {
  ASSIGN_OR_RETURN(const Catalogue catalogue, Catalogue::Parse(bytes, Types()));
  const std::string* nearest = catalogue.Nearest({});
  return nearest == nullptr ? "" : *nearest;
}

Reading ReadStatistics(std::string_view bytes) {
  ASSIGN_OR_RETURN(const Statistics statistics, Statistics::Parse(bytes));
  return statistics.Text();
}

Reading ReadSplits(std::string_view bytes) {
  ASSIGN_OR_RETURN(const auto splits, ParseSplits(bytes));
  return absl::StrJoin(splits, " ", absl::PairFormatter("="));
}

// Each array is varied outside its archive, whose CRC would catch every change.
void AddRoomReaders(std::vector<Reader>& readers) {
  const NamedTensors arrays = {
      {"room_layout", at::ones({8, 8, 1}, at::kByte)},
      {"filled_body_free_space_aug", at::ones({8, 8, 2}, at::kByte)},
      {"class_labels", at::eye(2, 4)},
      {"translations", at::ones({2, 3})},
      {"sizes", at::ones({2, 3})},
      {"angles", at::ones({2, 1})},
      {"contact_cls", at::tensor({1, -1})},
      {"contact_transl", at::ones({2, 3})},
      {"contact_sizes", at::ones({2, 3})},
      {"contact_angles", at::ones({2, 1})}};
  for (size_t index = 0; index < arrays.size(); ++index) {
    readers.push_back(
        {arrays[index].first, Reader::kBinary, EncodeNpy(arrays[index].second),
         [=](std::string_view bytes) -> Reading {
           NamedTensors changed = arrays;
           ASSIGN_OR_RETURN(changed[index].second, ParseNpy(bytes));
           RETURN_IF_ERROR(
               RoomFromArrays(changed, {.classes = 4, .mask_side = 4})
                   .status());
           return "";
         }});
  }
}

}  // namespace
}  // namespace mime

std::vector<Reader> Readers() {
  std::vector<Reader> readers = {
      {"room", Reader::kText,
       SampleFile("experiments/mime/examples/bedroom.json"), mime::ReadPlan},
      {"catalogue", Reader::kText,
       SampleFile("experiments/mime/examples/catalogue.json"),
       mime::ReadCatalogue},
      {"statistics", Reader::kText,
       R"({"bounds_translations": [-1, 0, -1, 1, 2, 1], "bounds_sizes": [0, 0, 0, 1, 1, 1],
           "bounds_angles": [-3, 3], "class_labels": ["bed", "start", "end"]})",
       mime::ReadStatistics},
      {"splits", Reader::kText, "Bedroom-1,train\nBedroom-2,val\n",
       mime::ReadSplits}};
  mime::AddRoomReaders(readers);
  return readers;
}

}  // namespace quintet
