#include "lib/loggers/metrics_file.h"

#include <cmath>
#include <optional>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"

namespace quintet {
namespace {

constexpr std::string_view kFile = "metrics.jsonl";

// visit(row, the offset of its line's end)
absl::Status ScanRows(const Path& run,
                      absl::FunctionRef<void(const LogRow&, size_t)> visit) {
  if (!Exists(run / kFile)) return absl::OkStatus();
  return ParseFile(run / kFile, [&](std::string_view text) {
    for (size_t begin = 0, end = 0;
         (end = text.find('\n', begin)) != std::string_view::npos;
         begin = end + 1) {
      if (const std::optional<LogRow> row =
              ParseLogRow(text.substr(begin, end - begin)))
        visit(*row, end + 1);
    }
    return absl::OkStatus();
  });
}

class MetricsFile : public Logger {
 public:
  MetricsFile(Path run, const LogCut& cut) : run_(std::move(run)), cut_(cut) {}

  absl::Status Begin() override {
    size_t kept = 0;
    RETURN_IF_ERROR(ScanRows(run_, [&](const LogRow& row, size_t end) {
      if (cut_.Keeps(row)) kept = end;
    }));
    ASSIGN_OR_RETURN(file_,
                     OutputFile::Open(run_ / kFile, OutputFile::Mode::kAppend));
    std::error_code error;
    std::filesystem::resize_file(run_ / kFile, kept, error);
    if (error) return FileError("shorten", run_ / kFile, error);
    for (const auto& [step, folder] : PictureFolders(run_)) {
      if (!cut_.Keeps({.step = step, .split = "val"}))
        std::filesystem::remove_all(folder, error);
    }
    return absl::OkStatus();
  }

  absl::Status Log(const LogRow& row) override {
    Json json = {{"step", row.step}, {"split", row.split}};
    for (const auto& [name, value] : row.metrics) json[name] = value;
    json["time"] = row.time;
    return file_.Write(JsonText(json) + "\n");
  }

  absl::Status Show(int64_t step,
                    const std::vector<EncodedPicture>& pictures) override {
    const Path folder = run_ / absl::StrFormat("pictures/step-%06d", step);
    RETURN_IF_ERROR(MakeFolders(folder));
    for (const auto& [picture, png] : pictures)
      RETURN_IF_ERROR(WriteFile(folder / (picture.name + ".png"), png));
    return absl::OkStatus();
  }

 private:
  Path run_;
  LogCut cut_;
  OutputFile file_;
};

}  // namespace

std::optional<LogRow> ParseLogRow(std::string_view line) {
  Json json = Json::parse(line, nullptr, /*allow_exceptions=*/false);
  if (!json.is_object() || !json["step"].is_number_integer() ||
      !json["split"].is_string())
    return std::nullopt;
  LogRow row = {.step = json["step"], .split = json["split"]};
  for (const auto& [name, value] : json.items()) {
    const double number = value.is_number() ? value.get<double>() : NAN;
    if (name == "time") {
      row.time = number;
    } else if (name != "step" && name != "split") {
      row.metrics.emplace_back(name, number);
    }
  }
  return row;
}

absl::Status ReadLogRows(const Path& run,
                         absl::FunctionRef<void(const LogRow&)> visit) {
  return ScanRows(run, [&](const LogRow& row, size_t) { visit(row); });
}

std::map<int64_t, Path> PictureFolders(const Path& run) {
  std::map<int64_t, Path> folders;
  for (const Path& entry :
       ListFolder(run / "pictures").value_or(std::vector<Path>())) {
    const std::string name = entry.filename();
    int64_t step = 0;
    if (name.starts_with("step-") && absl::SimpleAtoi(name.substr(5), &step))
      folders[step] = entry;
  }
  return folders;
}

std::unique_ptr<Logger> NewMetricsFile(const Path& run, const LogCut& cut) {
  return std::make_unique<MetricsFile>(run, cut);
}

}  // namespace quintet
