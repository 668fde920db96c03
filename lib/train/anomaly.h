// Explains a non-finite loss or gradient.

#ifndef QUINTET_LIB_TRAIN_ANOMALY_H_
#define QUINTET_LIB_TRAIN_ANOMALY_H_

#include <ATen/record_function.h>

#include <string>

#include "data/dataset.h"
#include "lib/train/step.h"

namespace quintet {

// While it lives, checks the result of every LibTorch op on this thread and in
// the backward passes that it starts. Only one may exist at a time.
class AnomalyDetector {
 public:
  AnomalyDetector();
  AnomalyDetector(const AnomalyDetector&) = delete;
  AnomalyDetector& operator=(const AnomalyDetector&) = delete;
  ~AnomalyDetector();

  // The first op that gave a non-finite value; empty if none has.
  static std::string FirstOp();

 private:
  at::CallbackHandle handle_;
};

// Names what was not finite in a halted step, and in which of this rank's
// samples.
std::string DescribeHalt(const StepRecord& record, const Dataset& data);

}  // namespace quintet

#endif  // QUINTET_LIB_TRAIN_ANOMALY_H_
