#include "lib/loggers/progress.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "lib/loggers/console.h"

namespace quintet {

ProgressBar::ProgressBar(int64_t first_step, int64_t end_step)
    : first_step_(first_step),
      end_step_(end_step),
      terminal_(ConsoleIsTerminal()),
      started_(absl::Now()) {}

ProgressBar::~ProgressBar() { SetStatusLine(""); }

void ProgressBar::Update(int64_t step, double loss) {
  if (!terminal_ || absl::Now() - drawn_ < absl::Milliseconds(100)) return;
  drawn_ = absl::Now();
  const std::string text = absl::StrFormat(" %d/%d  loss %#.4g  %s", step,
                                           end_step_, loss, Pace(step));
  // A line that wraps cannot be drawn over.
  const int64_t columns = ConsoleColumns() - 1;
  const int64_t cells = std::clamp<int64_t>(columns - std::ssize(text), 0, 30);
  std::string bar;
  for (int64_t cell = 0; cell < cells; ++cell)
    bar += cell * end_step_ < step * cells ? "█" : "░";
  SetStatusLine(bar + text.substr(0, columns));
}

void ProgressBar::Print(const LogRow& row) const {
  const bool training = row.split == "train";
  if (training && terminal_) return;
  constexpr size_t kMostValues = 4;
  std::string line = absl::StrFormat("%s %d/%d", training ? "step" : "val ",
                                     row.step, end_step_);
  for (size_t i = 0; i < std::min(row.metrics.size(), kMostValues); ++i) {
    absl::StrAppendFormat(&line, "  %s %#.4g", row.metrics[i].first,
                          row.metrics[i].second);
  }
  LOG(INFO) << line << (training ? "  " + Pace(row.step) : "");
}

std::string ProgressBar::Pace(int64_t step) const {
  const double rate = static_cast<double>(step - first_step_) /
                      absl::ToDoubleSeconds(absl::Now() - started_);
  const auto left =
      static_cast<int64_t>(static_cast<double>(end_step_ - step) / rate);
  return absl::StrFormat("%.3g steps/s  %d:%02d:%02d left", rate, left / 3600,
                         left / 60 % 60, left % 60);
}

}  // namespace quintet
