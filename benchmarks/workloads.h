#ifndef QUINTET_BENCHMARKS_WORKLOADS_H_
#define QUINTET_BENCHMARKS_WORKLOADS_H_

#include <string>
#include <vector>

#include "experiments/workloads.h"

namespace quintet {

inline std::vector<Workload> Workloads() { return {QUINTET_WORKLOADS}; }

inline absl::StatusOr<Workload> FindWorkload(const std::string& name) {
  std::string names;
  for (const Workload& workload : Workloads()) {
    if (workload.definition->name == name) return workload;
    absl::StrAppend(&names, names.empty() ? "" : ", ",
                    workload.definition->name);
  }
  return BadInput("expected one of the experiments ", names, ", found '", name,
                  "'");
}

}  // namespace quintet

#endif  // QUINTET_BENCHMARKS_WORKLOADS_H_
