#include "lib/loggers/report.h"

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "data/embedded_files.h"
#include "lib/loggers/chart.h"
#include "lib/loggers/metrics_file.h"

namespace quintet {
namespace {

constexpr absl::Duration kRefresh = absl::Seconds(15);

std::string Escape(std::string_view text) {
  return absl::StrReplaceAll(text, {{"&", "&amp;"},
                                    {"<", "&lt;"},
                                    {">", "&gt;"},
                                    {"\"", "&quot;"},
                                    {"'", "&#39;"}});
}

std::string Figure(std::string_view name, std::string_view caption,
                   std::string_view png) {
  return absl::StrFormat(
      R"(<figure><figcaption><b>%s</b><span>%s</span></figcaption><img alt="%s" src="data:image/png;base64,%s"></figure>)",
      Escape(name), Escape(caption), Escape(name), absl::Base64Escape(png));
}

std::string Details(std::string_view title, std::string_view text) {
  if (text.empty()) return "";
  return absl::StrCat("<details><summary>", title, "</summary><pre>",
                      Escape(text), "</pre></details>\n");
}

class Report : public Logger {
 public:
  explicit Report(const RunDescription& run) : run_(run) {}

  absl::Status Begin() override {
    const std::map<int64_t, Path> folders = PictureFolders(run_.folder);
    if (folders.empty()) return absl::OkStatus();
    pictures_step_ = folders.rbegin()->first;
    for (const Path& path :
         ListFolder(folders.rbegin()->second).value_or(std::vector<Path>())) {
      const absl::StatusOr<MappedFile> png = MappedFile::Open(path);
      if (png.ok() && path.extension() == ".png")
        pictures_ += Figure(path.stem().string(), "", png->bytes());
    }
    return absl::OkStatus();
  }

  absl::Status Replay(const LogRow& row) override {
    step_ = row.step;
    for (const auto& [name, value] : row.metrics) {
      if (!charts_.contains(name)) order_.push_back(name);
      charts_[name][row.split == "train" ? "train" : "val"].Add(row.step,
                                                                value);
    }
    return absl::OkStatus();
  }

  absl::Status Log(const LogRow& row) override {
    RETURN_IF_ERROR(Replay(row));
    return Refresh();
  }

  absl::Status Show(int64_t step,
                    const std::vector<EncodedPicture>& pictures) override {
    if (pictures_.empty()) written_ = absl::InfinitePast();
    pictures_step_ = step;
    pictures_.clear();
    for (const auto& [picture, png] : pictures)
      pictures_ += Figure(picture.name, picture.caption, png);
    return Refresh();
  }

  absl::Status End(const RunEnd& end) override {
    return Write(end.summary, /*live=*/false);
  }

 private:
  absl::Status Refresh() {
    if (absl::Now() - written_ < kRefresh) return absl::OkStatus();
    return Write(absl::StrCat("running, at step ", step_), /*live=*/true);
  }

  std::string Charts() const {
    std::string html;
    for (const std::string& name : order_) {
      if (name == "epoch") continue;
      absl::StrAppend(&html, "<figure><figcaption><b>", Escape(name), "</b>");
      for (const auto& [split, curve] : charts_.at(name)) {
        absl::StrAppendFormat(&html, R"(<span class="%s">%s %.5g</span>)",
                              split, split, curve.last());
      }
      absl::StrAppend(&html, "</figcaption>", ChartSvg(charts_.at(name)),
                      "</figure>\n");
    }
    return html;
  }

  absl::Status Write(std::string_view status, bool live) {
    written_ = absl::Now();
    Json info = run_.info;
    const std::string diff = info.value("uncommitted_diff", "");
    for (const char* key : {"uncommitted_diff", "earlier_starts", "fields",
                            "status", "step", "best"})
      info.erase(key);
    const std::string title = Escape(
        absl::StrCat(run_.experiment, " · ", run_.folder.filename().string()));
    return WriteFile(
        run_.folder / "report.html",
        absl::StrCat(
            R"(<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">)",
            live ? R"(<meta http-equiv="refresh" content="30">)" : "",
            "<title>", title, "</title><style>",
            EmbeddedFiles().at("lib/loggers/report.css"), "</style><h1>", title,
            R"(</h1><p class="status">)", Escape(status),
            absl::FormatTime(" · written %Y-%m-%d %H:%M:%S", written_,
                             absl::LocalTimeZone()),
            "</p>\n<h2>Curves, by step</h2><div class=\"charts\">", Charts(),
            "</div>",
            pictures_.empty() ? ""
                              : absl::StrCat("<h2>Pictures at step ",
                                             pictures_step_, "</h2>"),
            pictures_, "\n<h2>This run</h2>",
            Details("Config", run_.config_text),
            Details("Parameters", run_.parameter_table),
            Details("Command, commit and hardware", JsonText(info, 2)),
            Details("Uncommitted changes", diff), "</html>\n"));
  }

  const RunDescription& run_;
  std::map<std::string, std::map<std::string, Curve>>
      charts_;  // By metric, then split.
  std::vector<std::string> order_;
  int64_t step_ = 0;
  std::string pictures_;  // HTML
  int64_t pictures_step_ = 0;
  absl::Time written_ = absl::InfinitePast();
};

}  // namespace

std::unique_ptr<Logger> NewReport(const RunDescription& run) {
  return std::make_unique<Report>(run);
}

}  // namespace quintet
