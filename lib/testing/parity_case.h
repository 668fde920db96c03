// Replays what an original implementation computed. docs/parity.md gives the
// format.

#ifndef QUINTET_LIB_TESTING_PARITY_CASE_H_
#define QUINTET_LIB_TESTING_PARITY_CASE_H_

#include <torch/nn/module.h>

#include <map>
#include <set>
#include <string>
#include <vector>

#include "data/files.h"
#include "data/formats/json.h"

namespace quintet {

// The .json files in $PARITY_CASES/EXPERIMENT if that variable is set, or else
// in the experiment's testdata/parity.
std::vector<Path> FindParityCases(const std::string& experiment);

// Its checks are GoogleTest expectations.
class ParityCase {
 public:
  ParityCase(const Path& path, at::Device device);
  ParityCase(const ParityCase&) = delete;
  ParityCase& operator=(const ParityCase&) = delete;
  // Fails for any output or gradient that was not checked, and prints the worst
  // error as a share of its tolerance.
  ~ParityCase();

  std::string kind() const { return header_.at("kind"); }
  const nlohmann::json& config() const { return header_.at("config"); }
  const nlohmann::json& header() const { return header_; }

  // Of all its tensors.
  std::vector<std::string> Names() const;
  bool Has(const std::string& name) const { return tensors_.contains(name); }
  // On the case's device.
  at::Tensor Get(const std::string& name) const;

  // Strictly: the model must have exactly the original's state_dict.
  void LoadWeights(torch::nn::Module& model) const;

  // `name` starts with "output." or "grad.".
  void Check(const std::string& name, const at::Tensor& got);
  // For values that jump, or are counts: all but `share` of them must be within
  // `distance`.
  void CheckMost(const std::string& name, const at::Tensor& got,
                 double distance, double share);
  // For an output that needs a file which this machine lacks.
  void Skip(const std::string& name) { checked_.insert(name); }
  // After backward. Exactly the original's parameters must have gradients.
  void CheckGradients(const torch::nn::Module& model);

 private:
  // The formula's float64 values in [-1, 1).
  at::Tensor Uniform(const std::string& name, at::IntArrayRef shape) const;

  std::string name_;
  at::Device device_;
  nlohmann::json header_;
  std::map<std::string, at::Tensor> tensors_;
  std::set<std::string> checked_;
  std::pair<double, std::string> worst_;
};

}  // namespace quintet

#endif  // QUINTET_LIB_TESTING_PARITY_CASE_H_
