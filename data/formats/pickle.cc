#include "data/formats/pickle.h"

#include <bit>
#include <cstring>
#include <stdexcept>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_format.h"

namespace quintet {
namespace {

using Kind = PickleObject::Kind;

// Unwinds to ConsumePickle(), so that each opcode stays one line.
struct Damaged : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Machine {
 public:
  explicit Machine(std::string_view& bytes) : bytes_(bytes) {}

  Pickle Run() && {
    for (char opcode = Take(1)[0]; opcode != '.'; opcode = Take(1)[0]) {
      if (!PushValue(opcode) && !BuildObject(opcode) && !Rearrange(opcode)) {
        throw Damaged{absl::StrFormat("it has the unsupported opcode 0x%02x",
                                      static_cast<uint8_t>(opcode))};
      }
      if (pickle_.objects.size() > kMaxPickleObjects ||
          stack_.size() + marks_.size() + memo_.size() >
              2 * kMaxPickleObjects) {
        throw Damaged{absl::StrCat("it has more than the limit of ",
                                   kMaxPickleObjects, " objects")};
      }
    }
    pickle_.root = Pop();
    return std::move(pickle_);
  }

 private:
  // Each of these three returns whether the opcode was one of its own.

  bool PushValue(char opcode) {
    switch (opcode) {
      case 'N':
        Push({});
        break;
      case '\x88':
        PushInteger(1);
        break;
      case '\x89':
        PushInteger(0);
        break;
      case 'K':
        PushInteger(Read<uint8_t>());
        break;
      case 'M':
        PushInteger(Read<uint16_t>());
        break;
      case 'J':
        PushInteger(Read<int32_t>());
        break;
      case '\x8a':
        PushLong(Take(Read<uint8_t>()));
        break;
      case '\x8b':
        PushLong(Take(Read<uint32_t>()));
        break;
      case 'G':
        Push({.kind = Kind::kFloat,
              .real =
                  std::bit_cast<double>(__builtin_bswap64(Read<uint64_t>()))});
        break;
      case 'U':
      case 'C':
      case '\x8c':
        PushText(Read<uint8_t>());
        break;
      case 'T':
      case 'B':
      case 'X':
        PushText(Read<uint32_t>());
        break;
      case '\x8d':
      case '\x8e':
      case '\x96':
        PushText(Read<uint64_t>());
        break;
      case ')':
      case ']':
      case '\x8f':
        Push({.kind = Kind::kSequence});
        break;
      case '}':
        Push({.kind = Kind::kMapping});
        break;
      case 'c': {
        const std::string_view module = Line();
        PushName(module, Line());
        break;
      }
      default:
        return false;
    }
    return true;
  }

  bool BuildObject(char opcode) {
    switch (opcode) {
      case 't':
      case 'l':
      case '\x91':
        Push({.kind = Kind::kSequence, .elements = PopToMark()});
        break;
      case '\x85':
      case '\x86':
      case '\x87':
        Push({.kind = Kind::kSequence, .elements = Pop(opcode - '\x84')});
        break;
      case 'd':
        Push({.kind = Kind::kMapping, .items = Pairs(PopToMark())});
        break;
      case 'a':
        Append(Pop(1));
        break;
      case 'e':
      case '\x90':
        Append(PopToMark());
        break;
      case 's':
        SetItems(Pop(2));
        break;
      case 'u':
        SetItems(Pairs(PopToMark()));
        break;
      case '\x93': {
        const std::vector<int> parts = Pop(2);
        PushName(pickle_[parts[0]].text, pickle_[parts[1]].text);
        break;
      }
      case 'R':
      case '\x81':
        Push({.kind = Kind::kInstance, .elements = Pop(2)});
        break;
      case '\x92':
        Push({.kind = Kind::kInstance, .elements = Pop(3)});
        break;
      case 'Q':
        Push({.kind = Kind::kPersistent, .elements = Pop(1)});
        break;
      case 'b': {
        const int state = Pop();
        pickle_.objects[Top()].state = state;
        break;
      }
      default:
        return false;
    }
    return true;
  }

  bool Rearrange(char opcode) {
    switch (opcode) {
      case '\x80':
        Take(1);
        break;  // The protocol.
      case '\x95':
        Take(8);
        break;  // A frame's length.
      case '(':
        marks_.push_back(stack_.size());
        break;
      case '0':
        Pop();
        break;
      case '1':
        PopToMark();
        break;
      case '2':
        stack_.push_back(Top());
        break;
      case 'q':
        Remember(Read<uint8_t>());
        break;
      case 'r':
        Remember(Read<uint32_t>());
        break;
      case '\x94':
        Remember(memo_.size());
        break;
      case 'h':
        Recall(Read<uint8_t>());
        break;
      case 'j':
        Recall(Read<uint32_t>());
        break;
      default:
        return false;
    }
    return true;
  }

  std::string_view Take(uint64_t count) {
    if (count > bytes_.size()) throw Damaged{"it is cut short"};
    const std::string_view taken = bytes_.substr(0, count);
    bytes_.remove_prefix(count);
    return taken;
  }
  template <class T>
  T Read() {
    T value;
    std::memcpy(&value, Take(sizeof(T)).begin(), sizeof(T));
    return value;
  }
  std::string_view Line() {
    const std::string_view line = Take(bytes_.find('\n'));
    Take(1);
    return line;
  }

  void Push(PickleObject object) {
    stack_.push_back(static_cast<int>(pickle_.objects.size()));
    pickle_.objects.push_back(std::move(object));
  }
  void PushInteger(int64_t value) {
    Push({.kind = Kind::kInteger, .integer = value});
  }
  void PushText(uint64_t size) {
    Push({.kind = Kind::kText, .text = std::string(Take(size))});
  }
  // Two's complement, least significant byte first.
  void PushLong(std::string_view digits) {
    if (digits.size() > sizeof(int64_t)) {
      Push({});
      return;
    }
    int64_t value = !digits.empty() && (digits.back() & 0x80) != 0 ? -1 : 0;
    digits.copy(reinterpret_cast<char*>(&value), digits.size());
    PushInteger(value);
  }
  void PushName(std::string_view module, std::string_view name) {
    // The names that matter are short, and a long one could be repeated
    // cheaply.
    constexpr size_t kLongest = 64;
    Push({.kind = Kind::kName,
          .text = absl::StrCat(module.substr(0, kLongest), ".",
                               name.substr(0, kLongest))});
  }

  int Top() const {
    if (stack_.empty()) throw Damaged{"an opcode lacks its operands"};
    return stack_.back();
  }
  std::vector<int> Pop(size_t count) {
    if (count > stack_.size()) throw Damaged{"an opcode lacks its operands"};
    std::vector<int> popped(stack_.end() - static_cast<ptrdiff_t>(count),
                            stack_.end());
    stack_.resize(stack_.size() - count);
    return popped;
  }
  int Pop() { return Pop(1)[0]; }
  std::vector<int> PopToMark() {
    if (marks_.empty() || marks_.back() > stack_.size())
      throw Damaged{"an opcode lacks its mark"};
    const size_t count = stack_.size() - marks_.back();
    marks_.pop_back();
    return Pop(count);
  }
  static std::vector<int> Pairs(std::vector<int> items) {
    if (items.size() % 2 != 0) throw Damaged{"a key has no value"};
    return items;
  }
  void Append(const std::vector<int>& values) {
    std::vector<int>& elements = pickle_.objects[Top()].elements;
    elements.insert(elements.end(), values.begin(), values.end());
  }
  void SetItems(const std::vector<int>& pairs) {
    std::vector<int>& items = pickle_.objects[Top()].items;
    items.insert(items.end(), pairs.begin(), pairs.end());
  }
  void Remember(uint64_t slot) { memo_[slot] = Top(); }
  void Recall(uint64_t slot) {
    const auto found = memo_.find(slot);
    if (found == memo_.end())
      throw Damaged{"it refers to an object that it never made"};
    stack_.push_back(found->second);
  }

  std::string_view& bytes_;
  Pickle pickle_;
  std::vector<int> stack_;
  std::vector<size_t> marks_;
  absl::flat_hash_map<uint64_t, int> memo_;
};

}  // namespace

absl::StatusOr<Pickle> ConsumePickle(std::string_view& bytes) try {
  return Machine(bytes).Run();
} catch (const Damaged& damaged) {
  return BadInput("cannot read the pickle: ", damaged.what());
}

}  // namespace quintet
