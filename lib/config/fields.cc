#include "lib/config/fields.h"

#include <cmath>
#include <filesystem>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "google/protobuf/text_format.h"
#include "lib/config/options.pb.h"

namespace quintet {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::TextFormat;

std::vector<const Field*> FieldsOf(const Descriptor& type) {
  std::vector<const Field*> fields(type.field_count());
  for (int i = 0; i < type.field_count(); ++i) fields[i] = type.field(i);
  return fields;
}

// The text of a value; `index` is -1 unless the field is a list.
std::string ValueText(const Config& config, const Field& field, int index) {
  TextFormat::Printer printer;
  printer.SetUseUtf8StringEscaping(true);
  std::string text;
  printer.PrintFieldValueToString(config, &field, index, &text);
  return text;
}

std::vector<std::string> ValueTexts(const Config& config, const Field& field) {
  const auto* reflection = config.GetReflection();
  if (!field.is_repeated()) {
    if (!reflection->HasField(config, &field) && !field.has_default_value())
      return {};
    return {ValueText(config, field, -1)};
  }
  std::vector<std::string> texts(reflection->FieldSize(config, &field));
  for (int i = 0; i < std::ssize(texts); ++i)
    texts[i] = ValueText(config, field, i);
  return texts;
}

absl::Status CheckBounds(const std::string& name, const Field& field,
                         const std::string& text) {
  double value = 0;
  if (field.cpp_type() == Field::CPPTYPE_STRING ||
      !absl::SimpleAtod(text, &value))
    return absl::OkStatus();
  const auto& options = field.options();
  std::vector<std::string> wanted;
  bool inside = std::isfinite(value);
  const auto bound = [&](const auto& option, std::string_view words,
                         auto holds) {
    if (!options.HasExtension(option)) return;
    wanted.push_back(absl::StrCat(
        words, " ", absl::StrFormat("%.12g", options.GetExtension(option))));
    inside = inside && holds(value, options.GetExtension(option));
  };
  bound(min, "at least", std::greater_equal());
  bound(above, "above", std::greater());
  bound(max, "at most", std::less_equal());
  bound(below, "below", std::less());
  if (inside) return absl::OkStatus();
  return BadInput(
      name, ": expected ",
      wanted.empty() ? "a finite number" : absl::StrJoin(wanted, " and "),
      ", found ", text);
}

absl::Status ResolveValue(Config& config, const Field& field,
                          const std::string& name) {
  const auto* reflection = config.GetReflection();
  if (field.has_default_value() && !reflection->HasField(config, &field)) {
    TextFormat::ParseFieldValueFromString(ValueText(config, field, -1), &field,
                                          &config);
  }
  if (field.options().GetExtension(path) &&
      !reflection->GetString(config, &field).empty()) {
    std::string text = reflection->GetString(config, &field);
    // No shell expands the tilde in a config file, and some do not after "=".
    if (const char* home = std::getenv("HOME");
        home != nullptr && text.starts_with("~/"))
      text.replace(0, 1, home);
    reflection->SetString(&config, &field,
                          std::filesystem::absolute(text).string());
  }
  for (const std::string& text : ValueTexts(config, field))
    RETURN_IF_ERROR(CheckBounds(name, field, text));
  return absl::OkStatus();
}

absl::Status Resolve(Config& config, const std::string& prefix) {
  const auto* reflection = config.GetReflection();
  for (const Field* field : FieldsOf(*config.GetDescriptor())) {
    const std::string name = absl::StrCat(prefix, field->name());
    if (field->message_type() == nullptr) {
      RETURN_IF_ERROR(ResolveValue(config, *field, name));
    } else if (!field->is_repeated()) {
      RETURN_IF_ERROR(
          Resolve(*reflection->MutableMessage(&config, field), name + "."));
    } else {
      for (int i = 0; i < reflection->FieldSize(config, field); ++i) {
        RETURN_IF_ERROR(
            Resolve(*reflection->MutableRepeatedMessage(&config, field, i),
                    absl::StrCat(name, "[", i, "].")));
      }
    }
  }
  return absl::OkStatus();
}

void Flatten(const Config& config, const std::string& prefix,
             FieldFilter filter, std::map<std::string, std::string>& out) {
  const auto* reflection = config.GetReflection();
  for (const Field* field : FieldsOf(*config.GetDescriptor())) {
    if (filter == FieldFilter::kNotResumable &&
        field->options().GetExtension(resumable))
      continue;
    const std::string name = absl::StrCat(prefix, field->name());
    if (field->message_type() == nullptr) {
      const std::string text = absl::StrJoin(ValueTexts(config, *field), ",");
      if (!text.empty())
        out[name] = field->is_repeated() ? absl::StrCat("[", text, "]") : text;
    } else if (!field->is_repeated()) {
      Flatten(reflection->GetMessage(config, field), name + ".", filter, out);
    } else {
      for (int i = 0; i < reflection->FieldSize(config, field); ++i) {
        Flatten(reflection->GetRepeatedMessage(config, field, i),
                absl::StrCat(name, "[", i, "]."), filter, out);
      }
    }
  }
}

}  // namespace

std::unique_ptr<Config> CopyConfig(const Config& config) {
  std::unique_ptr<Config> copy(config.New());
  copy->CopyFrom(config);
  return copy;
}

void OverlayFields(const Config& top, Config& base) {
  std::vector<const Field*> set;
  top.GetReflection()->ListFields(top, &set);
  for (const Field* field : set) base.GetReflection()->ClearField(&base, field);
  base.MergeFrom(top);
}

std::vector<std::pair<std::string, const Field*>> ListFields(
    const Descriptor& type) {
  std::vector<std::pair<std::string, const Field*>> fields;
  for (const Field* field : FieldsOf(type)) {
    if (field->message_type() == nullptr) {
      fields.emplace_back(field->name(), field);
      continue;
    }
    for (const auto& [name, inner] : ListFields(*field->message_type())) {
      fields.emplace_back(
          absl::StrCat(field->name(), field->is_repeated() ? "[0]." : ".",
                       name),
          inner);
    }
  }
  return fields;
}

std::string DescribeType(const Field& field) {
  std::string one;
  switch (field.cpp_type()) {
    case Field::CPPTYPE_BOOL:
      one = "true or false";
      break;
    case Field::CPPTYPE_STRING:
      one = "text";
      break;
    case Field::CPPTYPE_MESSAGE:
      one = "{field: value ...}";
      break;
    case Field::CPPTYPE_DOUBLE:
    case Field::CPPTYPE_FLOAT:
      one = "a number such as 0.5 or 1e-3";
      break;
    case Field::CPPTYPE_UINT32:
    case Field::CPPTYPE_UINT64:
      one = "a whole number from 0";
      break;
    case Field::CPPTYPE_ENUM:
      for (int i = 0; i < field.enum_type()->value_count(); ++i) {
        absl::StrAppend(&one, i == 0 ? "one of " : ", ",
                        field.enum_type()->value(i)->name());
      }
      break;
    default:
      one = "a whole number";
  }
  return field.is_repeated() ? absl::StrCat("a list [a,b,...], each ", one)
                             : one;
}

absl::Status ResolveFields(Config& config) { return Resolve(config, ""); }

std::map<std::string, std::string> FlattenConfig(const Config& config,
                                                 FieldFilter filter) {
  std::map<std::string, std::string> values;
  Flatten(config, "", filter, values);
  return values;
}

std::vector<std::string> ConfigDifferences(const Config& before,
                                           const Config& after,
                                           FieldFilter filter) {
  std::map<std::string, std::pair<std::string, std::string>> both;
  for (const auto& [name, text] : FlattenConfig(before, filter))
    both[name] = {text, "unset"};
  for (const auto& [name, text] : FlattenConfig(after, filter))
    both.try_emplace(name, "unset", "").first->second.second = text;
  std::vector<std::string> lines;
  for (const auto& [name, texts] : both) {
    if (texts.first != texts.second)
      lines.push_back(
          absl::StrCat(name, ": ", texts.first, " -> ", texts.second));
  }
  return lines;
}

Config* MutableSection(Config& config, std::string_view name) {
  const Field* field = config.GetDescriptor()->FindFieldByName(name);
  return field == nullptr
             ? nullptr
             : config.GetReflection()->MutableMessage(&config, field);
}

const Config* Section(const Config& config, std::string_view name) {
  const Field* field = config.GetDescriptor()->FindFieldByName(name);
  return field == nullptr ? nullptr
                          : &config.GetReflection()->GetMessage(config, field);
}

}  // namespace quintet
