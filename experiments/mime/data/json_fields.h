// Reads JSON that people write, with errors that say where it is wrong.

#ifndef QUINTET_EXPERIMENTS_MIME_DATA_JSON_FIELDS_H_
#define QUINTET_EXPERIMENTS_MIME_DATA_JSON_FIELDS_H_

#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "data/status.h"

namespace quintet::mime {

// A value and its place in the document, such as "contacts[2].size". What is
// wrong with it unwinds to ReadJson(), so that a schema reads as plain code.
class JsonField {
 public:
  struct Refusal : std::runtime_error {
    using std::runtime_error::runtime_error;
  };

  JsonField(const nlohmann::json& value, std::string place)
      : value_(&value), place_(std::move(place)) {}

  [[noreturn]] void Refuse(std::string_view problem) const;

  bool Has(const std::string& key) const { return value_->contains(key); }
  JsonField operator[](const std::string& key) const;
  void AllowOnly(const std::vector<std::string>& keys) const;

  std::vector<JsonField> List(size_t least, size_t most) const;
  // The list under `key`, which may be left out.
  std::vector<JsonField> ListAt(const std::string& key, size_t most) const;
  double Number() const;
  std::vector<double> Numbers(size_t count) const;
  std::string Text() const;
  // The index of this text among `names`.
  int OneOf(const std::vector<std::string>& names) const;

 private:
  [[noreturn]] void Expected(std::string_view what) const;

  const nlohmann::json* value_;
  std::string place_;
};

absl::Status ReadJson(std::string_view bytes,
                      absl::FunctionRef<void(const JsonField&)> read);

}  // namespace quintet::mime

#endif  // QUINTET_EXPERIMENTS_MIME_DATA_JSON_FIELDS_H_
