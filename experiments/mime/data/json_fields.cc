#include "experiments/mime/data/json_fields.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_join.h"
#include "data/formats/json.h"
#include "lib/config/nearest_name.h"

namespace quintet::mime {
namespace {

std::string NotAmong(const std::string& name,
                     const std::vector<std::string>& names) {
  const std::string shown = name.substr(0, 80);
  const std::string nearest = NearestName(shown, names);
  return absl::StrCat("expected one of ", absl::StrJoin(names, ", "),
                      "; found \"", shown, "\"",
                      nearest.empty() ? "" : ". Did you mean " + nearest + "?");
}

}  // namespace

void JsonField::Refuse(std::string_view problem) const {
  throw Refusal(absl::StrCat(place_, place_.empty() ? "" : ": ", problem));
}

void JsonField::Expected(std::string_view what) const {
  Refuse(absl::StrCat("expected ", what, ", found ",
                      value_->is_array()
                          ? absl::StrCat("a list of ", value_->size())
                      : value_->is_object() ? "an object"
                                            : value_->dump().substr(0, 80)));
}

JsonField JsonField::operator[](const std::string& key) const {
  if (!value_->is_object()) Expected("an object with \"" + key + "\"");
  if (!Has(key)) Refuse("\"" + key + "\" is missing");
  return {value_->at(key), place_.empty() ? key : place_ + "." + key};
}

void JsonField::AllowOnly(const std::vector<std::string>& keys) const {
  if (!value_->is_object()) Expected("an object");
  for (const auto& [key, value] : value_->items()) {
    if (std::ranges::count(keys, key) == 0) Refuse(NotAmong(key, keys));
  }
}

std::vector<JsonField> JsonField::List(size_t least, size_t most) const {
  if (!value_->is_array() || value_->size() < least || value_->size() > most) {
    Expected(absl::StrCat("a list of ", least,
                          least < most ? absl::StrCat(" to ", most) : ""));
  }
  std::vector<JsonField> fields;
  for (const nlohmann::json& element : *value_)
    fields.emplace_back(element, absl::StrCat(place_, "[", fields.size(), "]"));
  return fields;
}

std::vector<JsonField> JsonField::ListAt(const std::string& key,
                                         size_t most) const {
  return Has(key) ? (*this)[key].List(0, most) : std::vector<JsonField>();
}

double JsonField::Number() const {
  if (!value_->is_number()) Expected("a number");
  if (std::abs(value_->get<double>()) > 1e9) Expected("a number below 1e9");
  return *value_;
}

std::vector<double> JsonField::Numbers(size_t count) const {
  std::vector<double> numbers;
  for (const JsonField& element : List(count, count))
    numbers.push_back(element.Number());
  return numbers;
}

std::string JsonField::Text() const {
  if (!value_->is_string()) Expected("text");
  return *value_;
}

int JsonField::OneOf(const std::vector<std::string>& names) const {
  const auto found = std::ranges::find(names, Text());
  if (found == names.end()) Refuse(NotAmong(Text(), names));
  return static_cast<int>(found - names.begin());
}

absl::Status ReadJson(std::string_view bytes,
                      absl::FunctionRef<void(const JsonField&)> read) try {
  ASSIGN_OR_RETURN(const nlohmann::json document, ParseJson(bytes));
  read(JsonField(document, ""));
  return absl::OkStatus();
} catch (const JsonField::Refusal& refusal) {
  return BadInput(refusal.what());
}

}  // namespace quintet::mime
