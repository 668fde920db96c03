#include "lib/config/text.h"

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/text_format.h"
#include "lib/config/nearest_name.h"

namespace quintet {
namespace {

using google::protobuf::TextFormat;

class FirstError : public google::protobuf::io::ErrorCollector {
 public:
  void RecordError(int line, int /*column*/,
                   std::string_view message) override {
    if (!message_.empty()) return;
    line_ = line + 1;
    message_ = absl::StripSuffix(message.substr(0, 300), ".");
  }

  int line() const { return line_; }
  const std::string& message() const { return message_; }

 private:
  int line_ = 0;
  std::string message_;
};

std::string NearestField(std::string_view name,
                         const google::protobuf::Descriptor& type) {
  std::vector<std::string> names;
  for (const auto& [field_name, field] : ListFields(type)) {
    names.push_back(field_name);
    if (const size_t dot = field_name.rfind('.'); dot != std::string::npos)
      names.push_back(field_name.substr(0, dot));
  }
  return absl::StrCat("; the nearest is ", NearestName(name, names));
}

// Protobuf's message, with the help that it lacks.
std::string Explain(const std::string& message, const Config& config) {
  const std::vector<std::string> quoted = absl::StrSplit(message, '"');
  if (quoted.size() == 5 && quoted[2] == " has no field named ") {
    return absl::StrCat("there is no field ", quoted[3], " here",
                        NearestField(quoted[3], *config.GetDescriptor()));
  }
  if (message.starts_with("Interpreting non ascii")) {
    return "found a non-ASCII character outside quotes, such as a curly quote "
           "or a no-break space";
  }
  for (const auto& [name, field] : ListFields(*config.GetDescriptor())) {
    if (quoted.size() == 5 && field->enum_type() != nullptr &&
        field->name() == quoted[3]) {
      return absl::StrCat(message, "; ", name, " is ", DescribeType(*field));
    }
  }
  return message;
}

bool IsQuoted(std::string_view text) {
  return text.size() >= 2 && (text.front() == '"' || text.front() == '\'') &&
         text.back() == text.front();
}

// Sets a single field, or adds to a list.
bool AddValue(Config& config, const Field& field, std::string_view text) {
  if (field.cpp_type() == Field::CPPTYPE_STRING && !IsQuoted(text)) {
    const auto* reflection = config.GetReflection();
    if (field.is_repeated()) {
      reflection->AddString(&config, &field, std::string(text));
    } else {
      reflection->SetString(&config, &field, std::string(text));
    }
    return true;
  }
  std::string value(text);
  if (field.cpp_type() == Field::CPPTYPE_ENUM) absl::AsciiStrToUpper(&value);
  if (field.cpp_type() == Field::CPPTYPE_BOOL) absl::AsciiStrToLower(&value);
  // The text format would read 010 as octal.
  int64_t integer = 0;
  if (absl::SimpleAtoi(value, &integer) && field.enum_type() == nullptr)
    value = std::to_string(integer);
  FirstError ignored;
  TextFormat::Parser parser;
  parser.RecordErrorsTo(&ignored);
  return parser.ParseFieldValueFromString(value, &field, &config);
}

bool SetList(Config& config, const Field& field, std::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  if (text.starts_with('[') && text.ends_with(']'))
    text = text.substr(1, text.size() - 2);
  if (field.message_type() != nullptr ||
      IsQuoted(absl::StripAsciiWhitespace(text))) {
    FirstError ignored;
    TextFormat::Parser parser;
    parser.RecordErrorsTo(&ignored);
    return parser.MergeFromString(absl::StrCat(field.name(), ": [", text, "]"),
                                  &config);
  }
  for (const std::string_view element :
       absl::StrSplit(text, ',', absl::SkipWhitespace())) {
    if (!AddValue(config, field, absl::StripAsciiWhitespace(element)))
      return false;
  }
  return true;
}

// `index` is -1 for the whole field.
bool SetValue(Config& config, const Field& field, int index,
              std::string_view text) {
  const auto* reflection = config.GetReflection();
  if (index < 0) {
    reflection->ClearField(&config, &field);
    return field.is_repeated() ? SetList(config, field, text)
                               : AddValue(config, field, text);
  }
  const int size = reflection->FieldSize(config, &field);
  if (!AddValue(config, field, text)) return false;
  if (index < size) {
    reflection->SwapElements(&config, &field, index, size);
    reflection->RemoveLast(&config, &field);
  }
  return true;
}

// Reads the "[2]" of "groups[2]"; -1 if there is none.
absl::StatusOr<int> ListIndex(std::string_view part, const Config& section,
                              const Field& field) {
  part.remove_prefix(field.name().size());
  if (part.empty()) return -1;
  if (!field.is_repeated()) return BadInput(field.name(), " is not a list");
  const int size = section.GetReflection()->FieldSize(section, &field);
  int index = 0;
  if (!absl::ConsumePrefix(&part, "[") || !absl::ConsumeSuffix(&part, "]") ||
      !absl::SimpleAtoi(part, &index) || index < 0 || index > size) {
    return BadInput(field.name(), " has ", size,
                    " entries, so expected an index from 0 to ", size);
  }
  return index;
}

}  // namespace

absl::Status ParseConfig(std::string_view text, std::string_view source,
                         Config& config) {
  if (text.size() > 1 << 20)
    return BadInput(source, ": expected a config of at most 1 MiB, found ",
                    text.size(), " bytes");
  // Protobuf does not end a comment at a lone carriage return.
  const std::string lines =
      absl::StrReplaceAll(text, {{"\r\n", "\n"}, {"\r", "\n"}});
  FirstError error;
  TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  if (parser.ParseFromString(lines, &config) && error.message().empty())
    return absl::OkStatus();
  return BadInput(source, ":", error.line(), ": ",
                  Explain(error.message(), config));
}

std::string ConfigText(const Config& config) {
  TextFormat::Printer printer;
  printer.SetUseUtf8StringEscaping(true);
  printer.SetUseShortRepeatedPrimitives(true);
  printer.SetPrintMessageFieldsInIndexOrder(true);
  std::string text;
  printer.PrintToString(config, &text);
  return text;
}

absl::Status ApplyOverride(std::string_view assignment, Config& config) {
  const size_t equals = assignment.find('=');
  if (equals == std::string_view::npos)
    return BadInput("expected field=value, found '", assignment.substr(0, 200),
                    "'");
  const std::string_view name =
      absl::StripAsciiWhitespace(assignment.substr(0, equals));
  const std::string_view value = assignment.substr(equals + 1);
  const std::vector<std::string_view> parts = absl::StrSplit(name, '.');
  Config* section = &config;
  for (size_t depth = 0;; ++depth) {
    const std::string_view part = parts[depth];
    const bool last = depth + 1 == parts.size();
    const Field* field = section->GetDescriptor()->FindFieldByName(
        part.substr(0, part.find('[')));
    if (field == nullptr || (!last && field->message_type() == nullptr)) {
      return BadInput("there is no field ", name,
                      NearestField(name, *config.GetDescriptor()));
    }
    ASSIGN_OR_RETURN(const int index,
                     InContext(name, ListIndex(part, *section, *field)));
    if (last) {
      if (SetValue(*section, *field, index, value)) return absl::OkStatus();
      return BadInput(name, ": expected ", DescribeType(*field), ", found '",
                      value, "'");
    }
    const auto* reflection = section->GetReflection();
    if (!field->is_repeated()) {
      section = reflection->MutableMessage(section, field);
    } else if (index < 0) {
      return BadInput(name, ": ", part, " is a list; pick an entry, as in ",
                      part, "[0]");
    } else if (index == reflection->FieldSize(*section, field)) {
      section = reflection->AddMessage(section, field);
    } else {
      section = reflection->MutableRepeatedMessage(section, field, index);
    }
  }
}

}  // namespace quintet
