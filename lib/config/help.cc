#include "lib/config/help.h"

#include "absl/strings/str_split.h"
#include "data/embedded_files.h"
#include "google/protobuf/descriptor.pb.h"

namespace quintet {
namespace {

// Generated code has no comments; the descriptors that the build embeds do.
class Comments {
 public:
  std::string Of(const Field& field) {
    Load(*field.file());
    google::protobuf::SourceLocation location;
    pool_.FindFieldByName(field.full_name())->GetSourceLocation(&location);
    return location.leading_comments;
  }

 private:
  void Load(const google::protobuf::FileDescriptor& file) {
    if (pool_.FindFileByName(file.name()) != nullptr) return;
    for (int i = 0; i < file.dependency_count(); ++i) Load(*file.dependency(i));
    google::protobuf::FileDescriptorSet files;
    const auto embedded =
        EmbeddedFiles().find(absl::StrCat(file.name(), ".descriptor"));
    if (embedded == EmbeddedFiles().end() ||
        !files.ParseFromString(embedded->second))
      file.CopyTo(files.add_file());
    pool_.BuildFile(files.file(0));
  }

  google::protobuf::DescriptorPool pool_;
};

}  // namespace

std::string FieldsHelp(const Config& config) {
  const std::map<std::string, std::string> values = FlattenConfig(config);
  Comments comments;
  std::string help;
  for (const auto& [name, field] : ListFields(*config.GetDescriptor())) {
    const auto value = values.find(name);
    absl::StrAppend(&help, "  ", name, "=",
                    value == values.end() ? "" : value->second);
    if (value == values.end() || field->enum_type() != nullptr)
      absl::StrAppend(&help, "  (", DescribeType(*field), ")");
    help += "\n";
    const std::string comment = comments.Of(*field);
    for (const std::string_view line :
         absl::StrSplit(comment, '\n', absl::SkipEmpty())) {
      absl::StrAppend(&help, "     ", line, "\n");
    }
  }
  return help;
}

}  // namespace quintet
