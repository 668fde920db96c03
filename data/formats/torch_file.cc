#include "data/formats/torch_file.h"

#include <algorithm>

#include "data/formats/torch_storages.h"

namespace quintet {
namespace {

using Kind = PickleObject::Kind;

// The integer 0x1950A86A20F9469CFC6C, as it is pickled.
constexpr std::string_view kLegacyMagic =
    "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
constexpr size_t kMaxDepth = 64;

class Flattener {
 public:
  // Shared objects are visited once per use, so the work is bounded apart.
  Flattener(const TorchContainer& container, size_t file_size)
      : container_(container),
        pickle_(container.pickle),
        budget_((int64_t{64} << 20) + 4 * static_cast<int64_t>(file_size)) {}

  absl::StatusOr<TorchFile> Run() && {
    RETURN_IF_ERROR(Visit(pickle_.root, ""));
    return std::move(file_);
  }

 private:
  absl::Status Visit(int index, const std::string& path) {
    const PickleObject& object = pickle_[index];
    constexpr int64_t kVisitCost = 64;
    budget_ -= kVisitCost + std::ssize(path) + std::ssize(object.text);
    if (budget_ < 0)
      return BadInput(
          "its objects repeat each other far beyond the file's size");
    if (object.kind == Kind::kInteger)
      file_.numbers[path] = static_cast<double>(object.integer);
    if (object.kind == Kind::kFloat) file_.numbers[path] = object.real;
    if (object.kind == Kind::kText) file_.texts[path] = object.text;
    if (std::ranges::count(ancestors_, index) > 0) return absl::OkStatus();
    if (ancestors_.size() >= kMaxDepth)
      return BadInput("its objects nest more than the limit of ", kMaxDepth,
                      " deep");
    ancestors_.push_back(index);
    RETURN_IF_ERROR(VisitChildren(object, path));
    ancestors_.pop_back();
    return absl::OkStatus();
  }

  absl::Status VisitChildren(const PickleObject& object,
                             const std::string& path) {
    if (object.kind == Kind::kInstance) {
      RETURN_IF_ERROR(VisitInstance(pickle_[object.elements[0]].text,
                                    pickle_[object.elements[1]].elements,
                                    path));
    }
    for (size_t i = 0;
         object.kind == Kind::kSequence && i < object.elements.size(); ++i) {
      RETURN_IF_ERROR(Visit(object.elements[i], Join(path, std::to_string(i))));
    }
    for (size_t i = 0; i < object.items.size(); i += 2) {
      RETURN_IF_ERROR(VisitItem(object.items[i], object.items[i + 1], path));
    }
    return object.state < 0 ? absl::OkStatus() : Visit(object.state, path);
  }

  absl::Status VisitItem(int key, int value, const std::string& path) {
    const PickleObject& name = pickle_[key];
    return Visit(value, Join(path, name.kind == Kind::kInteger
                                       ? std::to_string(name.integer)
                                       : name.text));
  }

  absl::Status VisitInstance(std::string_view callable,
                             const std::vector<int>& arguments,
                             const std::string& path) {
    if (arguments.empty()) return absl::OkStatus();
    if (callable == "torch._utils._rebuild_tensor_v2" ||
        callable == "torch._utils._rebuild_tensor") {
      ASSIGN_OR_RETURN(
          at::Tensor tensor,
          InContext("tensor " + path.substr(0, 200), Rebuild(arguments)));
      file_.tensors.emplace_back(path, std::move(tensor));
    } else if (callable.starts_with("torch._utils._rebuild_parameter")) {
      return Visit(arguments[0], path);
    } else if (callable == "collections.OrderedDict") {
      // Python 2 passes the items as a list of pairs.
      for (const int pair : pickle_[arguments[0]].elements) {
        const std::vector<int>& item = pickle_[pair].elements;
        if (item.size() != 2) return BadInput("an OrderedDict is damaged");
        RETURN_IF_ERROR(VisitItem(item[0], item[1], path));
      }
    }
    return absl::OkStatus();
  }

  // (storage, offset, shape, strides, ...)
  absl::StatusOr<at::Tensor> Rebuild(const std::vector<int>& arguments) {
    const auto storage = container_.storages.find(arguments[0]);
    if (arguments.size() < 4 || storage == container_.storages.end())
      return BadInput("its storage is missing");
    const std::vector<int64_t> shape = Integers(arguments[2]);
    const std::vector<int64_t> strides = Integers(arguments[3]);
    const int64_t offset = pickle_[arguments[1]].integer;
    ASSIGN_OR_RETURN(const int64_t elements, CountElements(shape));
    if (elements == 0) return at::empty(shape, storage->second.options());

    const int64_t available = storage->second.numel();
    bool inside = shape.size() == strides.size() && offset >= 0;
    __int128 last = offset;
    for (size_t i = 0; inside && i < shape.size(); ++i) {
      inside = strides[i] >= 0 && strides[i] < int64_t{1} << 48;
      last += static_cast<__int128>(shape[i] - 1) * strides[i];
    }
    if (!inside || last >= available)
      return BadInput("it reaches outside its storage of ", available,
                      " elements");
    // An expanded tensor is small on disk, but not once it is used.
    budget_ -= std::max<int64_t>(0, elements - available);
    if (budget_ < 0)
      return BadInput("it expands ", available, " elements to ", elements);
    return storage->second.as_strided(shape, strides, offset);
  }

  std::vector<int64_t> Integers(int sequence) const {
    std::vector<int64_t> values;
    for (const int element : pickle_[sequence].elements) {
      values.push_back(pickle_[element].kind == Kind::kInteger
                           ? pickle_[element].integer
                           : -1);
      if (values.size() > kMaxTensorDimensions) break;
    }
    return values;
  }

  static std::string Join(const std::string& path, const std::string& name) {
    return path.empty() ? name : absl::StrCat(path, "/", name);
  }

  const TorchContainer& container_;
  const Pickle& pickle_;
  int64_t budget_;
  std::vector<int> ancestors_;
  TorchFile file_;
};

}  // namespace

bool LooksLikeTorchFile(std::string_view bytes) {
  // The magic follows the protocol and, from protocol 4, a frame's length.
  return bytes.starts_with(kZipMagic) ||
         bytes.substr(0, 24).find(kLegacyMagic) != std::string_view::npos;
}

absl::StatusOr<TorchFile> ParseTorchFile(std::string_view bytes) {
  if (!LooksLikeTorchFile(bytes))
    return BadInput("expected a file from torch.save");
  ASSIGN_OR_RETURN(const TorchContainer container,
                   bytes.starts_with(kZipMagic) ? ParseTorchZip(bytes)
                                                : ParseTorchLegacy(bytes));
  return Flattener(container, bytes.size()).Run();
}

}  // namespace quintet
