#include "lib/train/anomaly.h"

#include <torch/torch.h>

#include <cmath>

#include "absl/strings/str_join.h"
#include "data/formats/tensor_bytes.h"

namespace quintet {
namespace {

// Forward and backward take turns, so these need no lock.
struct Watch {
  int depth = 0;  // Of nested ops. Only the outermost are the model's own.
  std::string backward_node;
  std::string first_op;
};

Watch& TheWatch() {
  static auto* const watch = new Watch;
  return *watch;
}

// Allocations hold anything, and views show only what another op made.
bool Computes(const at::RecordFunction& op) {
  const auto schema = op.operator_schema();
  if (!schema || schema->returns().empty() ||
      schema->name().find("empty") != std::string::npos)
    return false;
  const c10::AliasInfo* alias = schema->returns()[0].alias_info();
  return alias == nullptr || alias->isWrite();
}

std::unique_ptr<at::ObserverContext> Enter(const at::RecordFunction& op) {
  if (op.scope() == at::RecordScope::BACKWARD_FUNCTION) {
    TheWatch().backward_node = op.name();
  } else if (op.operator_name()) {
    ++TheWatch().depth;
  }
  return nullptr;
}

void Leave(const at::RecordFunction& op, at::ObserverContext* /*context*/) {
  Watch& watch = TheWatch();
  if (op.scope() == at::RecordScope::BACKWARD_FUNCTION)
    watch.backward_node.clear();
  if (!op.operator_name() || --watch.depth > 0 || !watch.first_op.empty() ||
      !Computes(op))
    return;
  const at::DisableRecordFunctionGuard unobserved;
  const at::NoGradGuard no_gradients;
  for (const c10::IValue& output : op.outputs()) {
    if (!output.isTensor() || !output.toTensor().defined() ||
        !output.toTensor().is_floating_point())
      continue;
    if (output.toTensor().isfinite().all().item<bool>()) continue;
    watch.first_op = absl::StrCat(
        op.name(), ", giving ", ShapeText(output.toTensor().sizes()), ", in ",
        watch.backward_node.empty() ? "the forward pass" : watch.backward_node);
    return;
  }
}

}  // namespace

AnomalyDetector::AnomalyDetector()
    : handle_(at::addThreadLocalCallback(
          at::RecordFunctionCallback(&Enter, &Leave)
              .needsOutputs(true)
              .scopes({at::RecordScope::FUNCTION,
                       at::RecordScope::BACKWARD_FUNCTION}))) {
  TheWatch() = {};
}

AnomalyDetector::~AnomalyDetector() { at::removeCallback(handle_); }

std::string AnomalyDetector::FirstOp() { return TheWatch().first_op; }

std::string DescribeHalt(const StepRecord& record, const Dataset& data) {
  const Metrics metrics = record.Read().metrics;
  std::vector<std::string> terms;
  for (size_t i = 1; i <= record.terms.size(); ++i) {
    if (!std::isfinite(metrics[i].second))
      terms.push_back(
          absl::StrCat(metrics[i].first, " is ", metrics[i].second));
  }
  // A gradient cannot be traced to one sample, so then all are named.
  const at::Tensor finite = record.values.isfinite().all(0).cpu();
  std::vector<std::string> ids;
  for (int64_t i = 0; i < std::ssize(record.samples); ++i) {
    if (terms.empty() || !finite[i].item<bool>())
      ids.push_back(data.SampleId(record.samples[i].index));
  }
  constexpr size_t kMostIds = 32;
  if (const size_t count = ids.size(); count > kMostIds) {
    ids.resize(kMostIds);
    ids.push_back(absl::StrCat("and ", count - kMostIds, " more"));
  }
  return absl::StrCat(
      "at step ", record.progress.step + 1, ", ",
      terms.empty()
          ? absl::StrCat("the gradient norm is ", metrics.back().second,
                         " and the loss ", metrics[0].second)
          : "the term " + absl::StrJoin(terms, " and "),
      " (not finite), in ",
      ids.empty() ? "another rank's samples"
                  : "samples " + absl::StrJoin(ids, ", "));
}

}  // namespace quintet
