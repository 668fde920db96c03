#include "lib/loggers/tensorboard.h"

#include <bit>

#include "absl/crc/crc32c.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "data/formats/tensor_bytes.h"
#include "lib/loggers/tensorboard.pb.h"

namespace quintet {
namespace {

using tensorboard::Event;
using tensorboard::Value;

constexpr std::string_view kFilePrefix = "events.out.tfevents.";

std::string WithChecksum(const std::string& bytes) {
  const auto crc = static_cast<uint32_t>(absl::ComputeCrc32c(bytes));
  return bytes + IntegerBytes<uint32_t>(std::rotr(crc, 15) + 0xA282EAD8);
}

Value& AddValue(Event& event, const std::string& tag) {
  Value& value = *event.mutable_summary()->add_value();
  value.set_tag(tag);
  return value;
}

void SetPlugin(Value& value, const std::string& name,
               const google::protobuf::Message& content) {
  value.mutable_metadata()->mutable_plugin()->set_name(name);
  value.mutable_metadata()->mutable_plugin()->set_content(
      content.SerializeAsString());
}

void AddClouds(Event& event, const Picture& picture) {
  const at::Tensor clouds =
      picture.clouds.to(at::kCPU, at::kFloat).contiguous();
  Value& value = AddValue(event, picture.name + "_VERTEX");
  tensorboard::MeshPart part;
  part.set_name(picture.name);
  part.set_kind(1);
  part.set_kinds(1 << 1);
  part.set_json_config("{}");
  value.mutable_tensor()->set_type(1);
  for (const int64_t size : clouds.sizes()) {
    part.add_shape(static_cast<int>(size));
    value.mutable_tensor()->mutable_shape()->add_dimension()->set_size(size);
  }
  value.mutable_tensor()->mutable_floats()->Assign(
      clouds.data_ptr<float>(), clouds.data_ptr<float>() + clouds.numel());
  SetPlugin(value, "mesh", part);
}

class TensorBoardLogger : public Logger {
 public:
  TensorBoardLogger(const RunDescription& run, const LogCut& cut)
      : run_(run),
        first_step_(cut.validated || cut.step < 0 ? cut.step + 1 : cut.step) {}

  absl::Status Begin() override {
    const Path folder = run_.folder / "tensorboard";
    RETURN_IF_ERROR(MakeFolders(folder));
    // Files are read in order of name, so this one must come last.
    int64_t time = absl::ToUnixSeconds(absl::Now());
    ASSIGN_OR_RETURN(const std::vector<Path> files, ListFolder(folder));
    for (const Path& file : files) {
      const std::string name = file.filename();
      int64_t earlier = 0;
      if (name.starts_with(kFilePrefix) &&
          absl::SimpleAtoi(name.substr(kFilePrefix.size(), 10), &earlier))
        time = std::max(time, earlier + 1);
    }
    if (files.empty()) first_step_ = 0;
    ASSIGN_OR_RETURN(
        file_, OutputFile::Open(folder / absl::StrFormat("%s%010d.quintet",
                                                         kFilePrefix, time),
                                OutputFile::Mode::kReplace));

    Event version;
    version.set_file_version("brain.Event:2");
    RETURN_IF_ERROR(Write(version, 0));
    Event start;
    start.mutable_session_log()->set_status(1);
    RETURN_IF_ERROR(Write(start, first_step_));
    return WriteSettings();
  }

  absl::Status Replay(const LogRow& row) override {
    return row.step >= first_step_ ? Log(row) : absl::OkStatus();
  }

  absl::Status Log(const LogRow& row) override {
    Event event;
    event.set_wall_time(row.time);
    for (const auto& [name, value] : row.metrics)
      AddValue(event, absl::StrCat(row.split, "/", name))
          .set_scalar(static_cast<float>(value));
    return Write(event, row.step);
  }

  absl::Status Show(int64_t step,
                    const std::vector<EncodedPicture>& pictures) override {
    Event event;
    for (const auto& [picture, png] : pictures) {
      Value::Image& image = *AddValue(event, picture.name).mutable_image();
      image.set_height(static_cast<int>(picture.image.size(0)));
      image.set_width(static_cast<int>(picture.image.size(1)));
      image.set_channels(3);
      image.set_png(png);
      if (picture.clouds.defined()) AddClouds(event, picture);
    }
    return Write(event, step);
  }

 private:
  absl::Status WriteSettings() {
    tensorboard::HyperParameters settings;
    for (const auto& [name, value] : run_.info.at("fields").items()) {
      auto& setting = (*settings.mutable_start()->mutable_settings())[name];

      if (value.is_number()) {
        setting.set_number(value);
      } else {
        setting.set_text(value.is_string() ? value.get<std::string>()
                                           : JsonText(value));
      }
    }
    Event event;
    Value& value = AddValue(event, "_hparams_/session_start_info");
    value.mutable_tensor()->set_type(1);
    value.mutable_tensor()->add_floats(0);
    SetPlugin(value, "hparams", settings);
    return Write(event, first_step_);
  }

  absl::Status Write(Event& event, int64_t step) {
    event.set_step(step);
    if (!event.has_wall_time())
      event.set_wall_time(
          absl::ToDoubleSeconds(absl::Now() - absl::UnixEpoch()));
    const std::string payload = event.SerializeAsString();
    return file_.Write(WithChecksum(IntegerBytes<uint64_t>(payload.size())) +
                       WithChecksum(payload));
  }

  const RunDescription& run_;
  int64_t first_step_;  // That this start logs.
  OutputFile file_;
};

}  // namespace

std::unique_ptr<Logger> NewTensorBoardLogger(const RunDescription& run,
                                             const LogCut& cut) {
  return std::make_unique<TensorBoardLogger>(run, cut);
}

}  // namespace quintet
