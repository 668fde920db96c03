#include "data/formats/torch_storages.h"

#include "data/formats/tensor_bytes.h"
#include "data/formats/zip.h"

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

// `fill` writes its `size` bytes.
absl::Status AddStorage(size_t size,
                        absl::FunctionRef<absl::Status(void*)> fill,
                        const StorageUse& use, TorchContainer& container) {
  if (size % c10::elementSize(use.type) != 0)
    return BadInput("a storage of ", c10::toString(use.type), " cannot have ",
                    size, " bytes");
  // A bool must be 0 or 1, which a file does not promise.
  const at::Tensor stored =
      at::empty({static_cast<int64_t>(size / c10::elementSize(use.type))},
                use.type == at::kBool ? at::kByte : use.type);
  if (size > 0) RETURN_IF_ERROR(fill(stored.data_ptr()));
  const at::Tensor storage = stored.to(use.type);
  for (const int id : use.ids) container.storages[id] = storage;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<TorchContainer> ParseTorchZip(std::string_view bytes) {
  // torch.save does not compress, so its entries are no larger than the
  // archive.
  ASSIGN_OR_RETURN(ZipReader archive, ZipReader::Open(bytes, bytes.size()));
  // Every entry lies in one folder, named after the file as it was saved.
  const std::optional<std::string> name = archive.Locate("data.pkl");
  if (!name)
    return BadInput(
        "expected a file from torch.save, found a zip archive without "
        "data.pkl");
  const std::string folder = name->substr(0, name->rfind('/') + 1);
  if (const auto order = archive.Read(folder + "byteorder");
      order.ok() && *order != "little") {
    return BadInput("it was saved on a big-endian machine");
  }
  ASSIGN_OR_RETURN(const std::string pickled, archive.Read(*name));
  std::string_view rest = pickled;
  TorchContainer container;
  ASSIGN_OR_RETURN(container.pickle, ConsumePickle(rest));
  ASSIGN_OR_RETURN(const StorageUses uses, FindStorages(container.pickle));
  for (const auto& [key, use] : uses) {
    const std::string entry = absl::StrCat(folder, "data/", key);
    ASSIGN_OR_RETURN(const size_t size, archive.Size(entry));
    RETURN_IF_ERROR(AddStorage(
        size, [&](void* to) { return archive.ReadInto(entry, to); }, use,
        container));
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
    const auto copy = [&](void* to) {
      bytes.copy(static_cast<char*>(to), size, 8);
      return absl::OkStatus();
    };
    RETURN_IF_ERROR(AddStorage(size, copy, use->second, container));
    bytes.remove_prefix(8 + size);
  }
  return container;
}

}  // namespace quintet
