// Times Quintet and an original in turn, on one machine, and prints the ratios.

#include <gflags/gflags.h>

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "benchmarks/workloads.h"
#include "data/embedded_files.h"
#include "lib/cli/flags.h"
#include "lib/cli/program.h"
#include "lib/cli/subprocess.h"
#include "lib/loggers/console.h"
#include "lib/train/provenance.h"

DEFINE_string(originals, "",
              "The folder with a checkout of each original, under its "
              "experiment's name.");
DEFINE_string(python, "python3",
              "A Python with PyTorch and the originals' other packages.");
DEFINE_string(size, "small", "small or paper.");
DEFINE_string(task, "train", "train or infer.");
DEFINE_string(device, "cpu", "cpu or cuda.");
DEFINE_int32(threads, 2, "Threads for both sides.");
DEFINE_int32(rounds, 3, "Turns for each side; the median counts.");
DEFINE_bool(
    bfloat16, false,
    "Also times Quintet in bfloat16, against the same float32 original.");
DEFINE_bool(compile, true,
            "Also times the original under torch.compile, which takes minutes "
            "the first time.");

namespace quintet {
namespace {

struct Contender {
  // The median over rounds.
  double Median(const char* key) const {
    std::vector<double> values;
    for (const Json& result : results) values.push_back(result.at(key));
    std::ranges::sort(values);
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
  }

  std::string name;
  std::vector<std::string> command;
  std::vector<Json> results;
};

absl::StatusOr<Json> LastJsonLine(const std::vector<std::string>& command) {
  Subprocess process(command);
  const bool succeeded = process.Wait() == 0;
  const std::string output = process.Output();
  Json last;
  for (const std::string_view line : absl::StrSplit(output, '\n')) {
    if (Json json = Json::parse(line, nullptr, /*allow_exceptions=*/false);
        json.contains("median_step_ms"))
      last = std::move(json);
  }
  if (succeeded && !last.is_null()) return last;
  return absl::UnknownError(
      output.substr(output.size() - std::min<size_t>(output.size(), 2000)));
}

absl::Status Race(std::vector<Contender>& contenders) {
  for (int round = 0; round < FLAGS_rounds; ++round) {
    for (auto contender = contenders.begin(); contender != contenders.end();) {
      const absl::StatusOr<Json> result = LastJsonLine(contender->command);
      if (result.ok()) {
        LOG(INFO) << "  " << contender->name << ": "
                  << result->at("median_step_ms") << " ms";
        (contender++)->results.push_back(*result);
      } else if (contender->name == "compiled") {
        LOG(WARNING) << "the original fails under torch.compile, so only its "
                        "eager step counts:\n"
                     << result.status().message();
        contender = contenders.erase(contender);
      } else {
        return InContext(contender->name + " failed", result.status());
      }
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Json> Compare(const std::string& name, const std::string& recipe,
                             const Path& driver,
                             const std::vector<std::string>& fields) {
  const std::string threads = absl::StrCat(FLAGS_threads);
  const Path step =
      std::filesystem::read_symlink("/proc/self/exe").parent_path() / "step";
  std::vector<Contender> contenders = {
      {"quintet",
       {step, "--experiment=" + name, "--config=" + recipe,
        "--size=" + FLAGS_size, "--task=" + FLAGS_task,
        "trainer.threads=" + threads, "trainer.device=" + FLAGS_device}},
      {"eager",
       {FLAGS_python, driver, "--checkout", Path(FLAGS_originals) / name,
        "--recipe", recipe, "--size", FLAGS_size, "--task", FLAGS_task,
        "--threads", threads, "--device", FLAGS_device}}};
  contenders[0].command.insert(contenders[0].command.end(), fields.begin(),
                               fields.end());
  if (FLAGS_compile)
    contenders.emplace_back("compiled", std::vector(contenders[1].command))
        .command.emplace_back("--compile");
  if (FLAGS_bfloat16)
    contenders
        .emplace_back("quintet_bfloat16", std::vector(contenders[0].command))
        .command.emplace_back("trainer.precision=BFLOAT16");
  LOG(INFO) << name << ", " << recipe;
  RETURN_IF_ERROR(Race(contenders));

  Json row = {{"system", name},
              {"recipe", recipe},
              {"size", FLAGS_size},
              {"task", FLAGS_task},
              {"device", FLAGS_device}};
  double fastest = INFINITY;
  double leanest = INFINITY;
  for (const Contender& contender : contenders) {
    row[contender.name + "_ms"] = contender.Median("median_step_ms");
    row[contender.name + "_peak_rss_mb"] = contender.Median("peak_rss_mb");
    if (contender.name.starts_with("quintet")) continue;
    fastest = std::min(fastest, contender.Median("median_step_ms"));
    leanest = std::min(leanest, contender.Median("peak_rss_mb"));
  }
  row["speedup"] = fastest / contenders[0].Median("median_step_ms");
  if (FLAGS_bfloat16)
    row["speedup_bfloat16"] = fastest / row.value("quintet_bfloat16_ms", 0.0);
  row["memory_share"] = contenders[0].Median("peak_rss_mb") / leanest;
  return row;
}

void PrintRows(const std::vector<Json>& rows) {
  std::string text = absl::StrFormat(
      "\n%s, %s, %d threads; against the original's better form\n%-20s %10s "
      "%10s %12s %8s %7s\n",
      ProcessorName(), FLAGS_device, FLAGS_threads, "", "quintet ms",
      "eager ms", "compiled ms", "faster", "memory");
  for (const Json& row : rows) {
    absl::StrAppendFormat(
        &text, "%-20s %10.1f %10.1f %12.1f %7.1fx %6.0f%%\n",
        row.value("system", "") + " " + row.value("recipe", ""),
        row.value("quintet_ms", 0.0), row.value("eager_ms", 0.0),
        row.value("compiled_ms", NAN), row.value("speedup", 0.0),
        100 * row.value("memory_share", 0.0));
    if (!FLAGS_bfloat16) continue;
    absl::StrAppendFormat(&text, "%-20s %10.1f %31.1fx\n", "  in bfloat16",
                          row.value("quintet_bfloat16_ms", 0.0),
                          row.value("speedup_bfloat16", 0.0));
  }
  for (const Json& row : rows) absl::StrAppend(&text, JsonText(row), "\n");
  PrintText(text);
}

absl::StatusOr<int> Run(const Invocation& invocation) {
  if (FLAGS_originals.empty() || FLAGS_rounds < 1)
    return BadInput(
        "expected --originals=DIR, and at least one round. See --help");
  std::vector<Workload> workloads;
  std::vector<std::string> fields;
  for (const std::string& word : invocation.arguments) {
    if (word.find('=') != std::string::npos) {
      fields.push_back(word);
      continue;
    }
    ASSIGN_OR_RETURN(workloads.emplace_back(), FindWorkload(word));
  }
  if (workloads.empty()) workloads = Workloads();
  std::string scratch =
      std::filesystem::temp_directory_path() / "quintet-compare-XXXXXX";
  if (mkdtemp(scratch.data()) == nullptr)
    return FileError("make the folder", scratch);
  const absl::Cleanup remover = [&] { std::filesystem::remove_all(scratch); };

  std::vector<Json> rows;
  for (const Workload& workload : workloads) {
    const std::string& name = workload.definition->name;
    if (!IsFolder(Path(FLAGS_originals) / name))
      return BadInput("--originals: expected a checkout in ",
                      (Path(FLAGS_originals) / name).string());
    const Path driver = Path(scratch) / "driver.py";
    RETURN_IF_ERROR(WriteFile(
        driver, EmbeddedFiles().at("benchmarks/originals/" + name + ".py")));
    for (const std::string& recipe : workload.recipes) {
      if (!FLAGS_config.empty() && recipe != FLAGS_config) continue;
      ASSIGN_OR_RETURN(rows.emplace_back(),
                       Compare(name, recipe, driver, fields));
    }
  }
  if (rows.empty())
    return BadInput("--config: no driver runs the recipe ", FLAGS_config);
  PrintRows(rows);
  return 0;
}

}  // namespace
}  // namespace quintet

int main(int argc, char** argv) {
  return quintet::RunProgram(
      argc, argv,
      {.usage = "Usage: compare --originals=DIR [NAME ...] [field=value "
                "...]\n\nTimes Quintet "
                "and each original in turn. Run it on a quiet machine.",
       .flags = {"originals", "config", "python", "size", "task", "device",
                 "threads", "rounds", "compile", "bfloat16"},
       .run = &quintet::Run});
}
