#include "lib/loggers/loggers.h"

#include "data/formats/png.h"
#include "lib/loggers/console.h"
#include "lib/loggers/metrics_file.h"
#include "lib/loggers/report.h"
#include "lib/loggers/slack.h"
#include "lib/loggers/tensorboard.h"
#include "lib/loggers/wandb.h"

namespace quintet {

Loggers::Loggers(RunDescription run, const LogConfig& config, const LogCut& cut)
    : run_(std::move(run)) {
  Add("metrics.jsonl", NewMetricsFile(run_.folder, cut));
  if (config.tensorboard()) Add("TensorBoard", NewTensorBoardLogger(run_, cut));
  if (config.wandb()) {
    const std::string name = config.wandb_name().empty()
                                 ? run_.folder.filename().string()
                                 : config.wandb_name();
    Add("W&B", NewWandbLogger(run_, config.wandb_project(), name));
  }
  if (config.report()) Add("report.html", NewReport(run_));
  if (const char* webhook = std::getenv(kSlackWebhookVariable);
      webhook != nullptr && *webhook != '\0') {
    Add("Slack", NewSlackLogger(run_, webhook));
  }
  // If the file cannot be read, its own logger has already said so.
  ReadLogRows(run_.folder, [&](const LogRow& row) {
    if (!cut.Keeps(row)) return;
    for (Entry& entry : entries_)
      Try(entry, [&](Logger& logger) { return logger.Replay(row); });
  }).IgnoreError();
}

void Loggers::Log(const LogRow& row) {
  for (Entry& entry : entries_)
    Try(entry, [&](Logger& logger) { return logger.Log(row); });
}

void Loggers::Show(int64_t step, const std::vector<Picture>& pictures) {
  if (pictures.empty()) return;
  std::vector<EncodedPicture> encoded;
  for (const Picture& picture : pictures)
    encoded.push_back({picture, EncodePng(picture.image)});
  for (Entry& entry : entries_)
    Try(entry, [&](Logger& logger) { return logger.Show(step, encoded); });
}

void Loggers::End(const RunEnd& end) {
  for (Entry& entry : entries_)
    Try(entry, [&](Logger& logger) { return logger.End(end); });
}

void Loggers::Add(std::string name, std::unique_ptr<Logger> logger) {
  Entry entry = {std::move(name), std::move(logger)};
  if (Try(entry, [](Logger& added) { return added.Begin(); }))
    entries_.push_back(std::move(entry));
}

bool Loggers::Try(Entry& entry, absl::FunctionRef<absl::Status(Logger&)> call) {
  absl::Status status;
  try {
    status = call(*entry.logger);
  } catch (const std::exception& error) {
    status = absl::InternalError(error.what());
  }
  if (!status.ok() && !std::exchange(entry.warned, true)) {
    LOG(WARNING) << "logging to " << entry.name
                 << " failed, and training goes on: " << status.message();
  }
  return status.ok();
}

}  // namespace quintet
