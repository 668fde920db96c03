// Tabulates a sweep: each run's status, the fields that differ between runs,
// and the metrics of its best validation.

#include <gflags/gflags.h>

#include <set>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "data/formats/csv.h"
#include "lib/cli/program.h"
#include "lib/loggers/metrics_file.h"
#include "lib/train/run_folder.h"

DEFINE_bool(csv, false, "Prints CSV.");

namespace quintet {
namespace {

using Row = std::map<std::string, std::string>;
using Table = std::vector<std::vector<std::string>>;

struct Run {
  Row own, fields, metrics;
};

absl::StatusOr<Run> ReadRun(const Path& folder,
                            std::vector<std::string>& metric_names) {
  ASSIGN_OR_RETURN(const Json info, ReadRunInfo(folder));
  Run run = {
      .own = {{"run", folder.string()}, {"status", info.value("status", "")}}};
  const Json fields = info.value("fields", Json::object());
  for (const auto& [name, value] : fields.items())
    run.fields[name] =
        value.is_string() ? value.get<std::string>() : JsonText(value);

  // From the log, so that it is right for a running or killed run too.
  const std::string best_metric = run.fields["trainer.validation.best_metric"];
  const double sign =
      run.fields["trainer.validation.maximize"] == "true" ? -1 : 1;
  double least = INFINITY;
  LogRow best;
  RETURN_IF_ERROR(ReadLogRows(folder, [&](const LogRow& row) {
    run.own["step"] = absl::StrCat(row.step);
    const auto score = std::ranges::find(row.metrics, best_metric,
                                         &Metrics::value_type::first);
    if (row.split != "val" || score == row.metrics.end() ||
        !(sign * score->second < least))
      return;
    least = sign * score->second;
    best = row;
  }));
  if (!best.metrics.empty()) run.own["best_step"] = absl::StrCat(best.step);
  for (const auto& [name, value] : best.metrics) {
    run.metrics[name] =
        FLAGS_csv ? CsvCell(value) : absl::StrFormat("%.5g", value);
    if (std::ranges::count(metric_names, name) == 0)
      metric_names.push_back(name);
  }
  return run;
}

Table Tabulate(std::vector<Run>& runs,
               const std::vector<std::string>& metric_names) {
  std::set<std::string> fields;
  for (const Run& run : runs) {
    for (const auto& [name, value] : run.fields) fields.insert(name);
  }
  Table table(runs.size() + 1);
  const auto add_column = [&](Row Run::* part, const std::string& name) {
    table[0].push_back(name);
    for (size_t i = 0; i < runs.size(); ++i)
      table[i + 1].push_back((runs[i].*part)[name]);
  };
  for (const char* name : {"run", "status", "step"})
    add_column(&Run::own, name);
  for (const std::string& name : fields) {
    if (std::ranges::any_of(runs, [&](Run& run) {
          return run.fields[name] != runs[0].fields[name];
        }))
      add_column(&Run::fields, name);
  }
  add_column(&Run::own, "best_step");
  for (const std::string& name : metric_names) add_column(&Run::metrics, name);
  return table;
}

std::string Format(Table table) {
  for (size_t col = 0; col < table[0].size(); ++col) {
    size_t width = 0;
    for (const auto& row : table) width = std::max(width, row[col].size());
    for (auto& row : table)
      row[col] = FLAGS_csv ? CsvCell(row[col])
                           : absl::StrFormat("%-*s", static_cast<int>(width),
                                             row[col]);
  }
  std::string text;
  for (const auto& row : table)
    absl::StrAppend(&text,
                    absl::StripTrailingAsciiWhitespace(
                        absl::StrJoin(row, FLAGS_csv ? "," : "  ")),
                    "\n");
  return text;
}

absl::StatusOr<int> Main(const Invocation& invocation) {
  std::vector<Run> runs;
  std::vector<std::string> metric_names;
  for (const Path argument : invocation.arguments) {
    std::vector<Path> folders = {argument};
    if (!Exists(argument / "run.json")) {
      ASSIGN_OR_RETURN(folders, ListFolder(argument));
      std::erase_if(folders, [](const Path& folder) {
        return !Exists(folder / "run.json");
      });
    }
    for (const Path& folder : folders) {
      ASSIGN_OR_RETURN(runs.emplace_back(), ReadRun(folder, metric_names));
    }
  }
  if (runs.empty())
    return BadInput(
        "expected run folders, or folders of them; found no run.json");
  PrintText(Format(Tabulate(runs, metric_names)));
  return 0;
}

}  // namespace
}  // namespace quintet

int main(int argc, char** argv) {
  return quintet::RunProgram(
      argc, argv,
      {.usage = "Usage: runs [--csv] DIR...\n\nEach DIR is a run folder, or a "
                "folder of them. Prints each run's status, the\n"
                "fields that differ between runs, and the metrics of its best "
                "validation.",
       .flags = {"csv"},
       .run = &quintet::Main});
}
