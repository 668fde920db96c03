#include "lib/train/signals.h"

#include <atomic>
#include <csignal>

namespace quintet {
namespace {

std::atomic<int> first_signal = 0;

void NoteSignal(int signal) {
  int none = 0;
  first_signal.compare_exchange_strong(none, signal);
}

}  // namespace

void CatchStopSignals() { HandleStopSignals(&NoteSignal); }

int SumAndPollSignals(Communicator& ranks, std::vector<double>& values) {
  const size_t size = values.size();
  const int own = first_signal;
  for (const int signal : kStopSignals) values.push_back(signal == own ? 1 : 0);
  ranks.Sum(values);
  int agreed = 0;
  for (size_t i = 0; i < kStopSignals.size(); ++i) {
    if (values[size + i] > 0) agreed = kStopSignals[i];
  }
  values.resize(size);
  return agreed;
}

}  // namespace quintet
