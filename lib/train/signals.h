#ifndef QUINTET_LIB_TRAIN_SIGNALS_H_
#define QUINTET_LIB_TRAIN_SIGNALS_H_

#include <vector>

#include "lib/distributed/communicator.h"

namespace quintet {

// From now on, the signals of kStopSignals only ask the run to stop.
void CatchStopSignals();

// Sums `values` over the ranks. Returns the signal that any of them has been
// sent, or 0; all get the same answer, so all stop at the same step.
int SumAndPollSignals(Communicator& ranks, std::vector<double>& values);

}  // namespace quintet

#endif  // QUINTET_LIB_TRAIN_SIGNALS_H_
