// A config as a tree of named fields.

#ifndef QUINTET_LIB_CONFIG_FIELDS_H_
#define QUINTET_LIB_CONFIG_FIELDS_H_

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "data/status.h"
#include "google/protobuf/message.h"

namespace quintet {

using Config = google::protobuf::Message;
using Field = google::protobuf::FieldDescriptor;

std::unique_ptr<Config> CopyConfig(const Config& config);

// Each field that is set in `top` replaces that of `base`.
void OverlayFields(const Config& top, Config& base);

// Every field that holds values, in the order of the .proto files, with names
// such as "trainer.optimizer.groups[0].lr".
std::vector<std::pair<std::string, const Field*>> ListFields(
    const google::protobuf::Descriptor& type);

// "an integer", "a list of numbers", "one of ADAM, SGD" and so on.
std::string DescribeType(const Field& field);

// Writes out every default, so that a stored config keeps its meaning; makes
// paths absolute; and checks each number against its bounds.
absl::Status ResolveFields(Config& config);

// Each value that is set, as the text that follows "name=" in an override.
enum class FieldFilter : uint8_t { kAll, kNotResumable };
std::map<std::string, std::string> FlattenConfig(
    const Config& config, FieldFilter filter = FieldFilter::kAll);

// One line, "name: before -> after", for each difference.
std::vector<std::string> ConfigDifferences(const Config& before,
                                           const Config& after,
                                           FieldFilter filter);

// The section of that name, or null if the config has none.
Config* MutableSection(Config& config, std::string_view name);
const Config* Section(const Config& config, std::string_view name);

}  // namespace quintet

#endif  // QUINTET_LIB_CONFIG_FIELDS_H_
