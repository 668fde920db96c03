#include "data/formats/torch_storages.h"

#include <zip.h>

#include <memory>

#include "data/formats/tensor_bytes.h"

namespace quintet {
namespace {

using Kind = PickleObject::Kind;

struct StorageUse {
  at::ScalarType type;
  std::vector<int> ids;
};
using StorageUses = std::map<std::string, StorageUse>;

// A persistent id is ("storage", class, key, device, elements, ...).
absl::StatusOr<StorageUses> FindStorages(const Pickle& pickle) {
  static const auto* const kTypes = new std::map<std::string, at::ScalarType>{
      {"torch.FloatStorage", at::kFloat},
      {"torch.DoubleStorage", at::kDouble},
      {"torch.HalfStorage", at::kHalf},
      {"torch.BFloat16Storage", at::kBFloat16},
      {"torch.LongStorage", at::kLong},
      {"torch.IntStorage", at::kInt},
      {"torch.ShortStorage", at::kShort},
      {"torch.CharStorage", at::kChar},
      {"torch.ByteStorage", at::kByte},
      {"torch.BoolStorage", at::kBool},
      {"torch.storage.UntypedStorage", at::kByte}};
  StorageUses uses;
  for (int index = 0; index < std::ssize(pickle.objects); ++index) {
    if (pickle[index].kind != Kind::kPersistent) continue;
    const std::vector<int>& id = pickle[pickle[index].elements[0]].elements;
    if (id.size() < 5 || pickle[id[0]].text != "storage") continue;
    const std::string& name = pickle[id[1]].text;
    const auto type = kTypes->find(name.starts_with("torch.cuda.")
                                       ? "torch." + name.substr(11, 64)
                                       : name);
    if (type == kTypes->end())
      return BadInput("found the unsupported storage type ",
                      name.substr(0, 64));
    const std::string& key = pickle[id[2]].text;
    if (key.size() > 64)
      return BadInput("found a storage key of ", key.size(), " bytes");
    uses.try_emplace(key, type->second).first->second.ids.push_back(index);
  }
  return uses;
}

absl::Status AddStorage(std::string_view bytes, const StorageUse& use,
                        TorchContainer& container) {
  const auto elements =
      static_cast<int64_t>(bytes.size() / c10::elementSize(use.type));
  ASSIGN_OR_RETURN(const at::Tensor storage,
                   TensorFromBytes(bytes, {elements}, use.type));
  for (const int id : use.ids) container.storages[id] = storage;
  return absl::OkStatus();
}

// `budget` is how many more bytes may be read. torch.save does not compress, so
// the entries together are no larger than the archive.
absl::StatusOr<std::string> ReadEntry(zip_t* archive, const std::string& name,
                                      size_t& budget) {
  zip_stat_t info;
  if (zip_stat(archive, name.c_str(), ZIP_FL_ENC_RAW, &info) != 0)
    return BadInput("the archive lacks ", name);
  if (info.size > budget) {
    return BadInput(
        "entry ", name, " claims ", info.size,
        " bytes, more than the archive holds; torch.save does not compress");
  }
  budget -= info.size;
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> entry(
      zip_fopen_index(archive, info.index, 0), &zip_fclose);
  // Asking for one byte more makes libzip reach the end and check the CRC.
  std::string bytes(info.size + 1, '\0');
  char past_end = 0;
  if (entry == nullptr ||
      std::cmp_not_equal(zip_fread(entry.get(), bytes.data(), bytes.size()),
                         info.size) ||
      zip_fread(entry.get(), &past_end, 1) != 0) {
    return BadInput("entry ", name, " is damaged");
  }
  bytes.pop_back();
  return bytes;
}

}  // namespace

absl::StatusOr<TorchContainer> ParseTorchZip(std::string_view bytes) {
  zip_source_t* source =
      zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  const std::unique_ptr<zip_t, decltype(&zip_discard)> archive(
      zip_open_from_source(source, ZIP_RDONLY, nullptr), &zip_discard);
  if (archive == nullptr) {
    zip_source_free(source);
    return BadInput("the zip archive is cut short or damaged");
  }
  // Every entry lies in one folder, named after the file as it was saved.
  const zip_int64_t found =
      zip_name_locate(archive.get(), "data.pkl", ZIP_FL_NODIR | ZIP_FL_ENC_RAW);
  if (found < 0)
    return BadInput(
        "expected a file from torch.save, found a zip archive without "
        "data.pkl");
  const std::string name = zip_get_name(archive.get(), found, ZIP_FL_ENC_RAW);
  const std::string folder = name.substr(0, name.rfind('/') + 1);

  size_t budget = bytes.size();
  if (const auto order = ReadEntry(archive.get(), folder + "byteorder", budget);
      order.ok() && *order != "little") {
    return BadInput("it was saved on a big-endian machine");
  }
  ASSIGN_OR_RETURN(const std::string pickled,
                   ReadEntry(archive.get(), name, budget));
  std::string_view rest = pickled;
  TorchContainer container;
  ASSIGN_OR_RETURN(container.pickle, ConsumePickle(rest));
  ASSIGN_OR_RETURN(const StorageUses uses, FindStorages(container.pickle));
  for (const auto& [key, use] : uses) {
    ASSIGN_OR_RETURN(
        const std::string data,
        ReadEntry(archive.get(), absl::StrCat(folder, "data/", key), budget));
    RETURN_IF_ERROR(AddStorage(data, use, container));
  }
  return container;
}

absl::StatusOr<TorchContainer> ParseTorchLegacy(std::string_view bytes) {
  // A magic number, a version and facts about the machine come first.
  for (int i = 0; i < 3; ++i) RETURN_IF_ERROR(ConsumePickle(bytes).status());
  TorchContainer container;
  ASSIGN_OR_RETURN(container.pickle, ConsumePickle(bytes));
  ASSIGN_OR_RETURN(const StorageUses uses, FindStorages(container.pickle));
  ASSIGN_OR_RETURN(const Pickle keys, ConsumePickle(bytes));
  for (const int key : keys[keys.root].elements) {
    const auto use = uses.find(keys[key].text);
    if (use == uses.end() || container.storages.contains(use->second.ids[0])) {
      return BadInput("its list of storages is damaged");
    }
    const size_t element_size = c10::elementSize(use->second.type);
    if (bytes.size() < 8 ||
        ReadNumber<uint64_t>(bytes) > (bytes.size() - 8) / element_size) {
      return BadInput("storage ", use->first, " is cut short");
    }
    const size_t size = ReadNumber<uint64_t>(bytes) * element_size;
    RETURN_IF_ERROR(AddStorage(bytes.substr(8, size), use->second, container));
    bytes.remove_prefix(8 + size);
  }
  return container;
}

}  // namespace quintet
