#include "lib/testing/parity_case.h"

#include <torch/torch.h>

#include "absl/strings/str_format.h"
#include "data/formats/safetensors.h"
#include "data/random.h"
#include "kernels/testing/harness.h"
#include "lib/checkpoint/weights.h"

namespace quintet {

std::vector<Path> FindParityCases(const std::string& experiment) {
  const char* root = std::getenv("PARITY_CASES");
  const Path folder =
      root != nullptr && *root != '\0'
          ? Path(root) / experiment
          : Path("experiments") / experiment / "testdata/parity";
  std::vector<Path> cases = ListFolder(folder).value_or(std::vector<Path>());
  std::erase_if(cases,
                [](const Path& path) { return path.extension() != ".json"; });
  EXPECT_FALSE(cases.empty()) << "there are no parity cases in " << folder;
  return cases;
}

ParityCase::ParityCase(const Path& path, at::Device device)
    : name_(path.stem()),
      device_(device),
      header_(nlohmann::json::parse(ReadText(path).value())) {
  const NamedTensors tensors =
      ParseFile(Path(path).replace_extension(".safetensors"), ParseSafetensors)
          .value()
          .tensors;
  tensors_ = {tensors.begin(), tensors.end()};
}

ParityCase::~ParityCase() {
  for (const auto& [name, tensor] : tensors_) {
    EXPECT_TRUE(checked_.contains(name) ||
                !(name.starts_with("output.") || name.starts_with("grad.")))
        << name_ << ": " << name << " was not checked";
  }
  absl::PrintF("%-24s worst error %.3f of its tolerance, in %s\n", name_,
               worst_.first, worst_.second);
}

std::vector<std::string> ParityCase::Names() const {
  std::vector<std::string> names;
  for (const auto& [name, tensor] : tensors_) names.push_back(name);
  return names;
}

at::Tensor ParityCase::Get(const std::string& name) const {
  TORCH_CHECK(Has(name), name_, " has no tensor ", name);
  return tensors_.at(name).to(
      device_, /*dtype=*/tensors_.at(name).scalar_type(), false, /*copy=*/true);
}

void ParityCase::LoadWeights(torch::nn::Module& model) const {
  NamedTensors weights;
  const nlohmann::json& specs = header_.at("weights");
  for (const auto& [name, own] : specs.items()) {
    const std::string source = own.value("same_as", name);
    const nlohmann::json& spec = specs.at(source);
    const at::Tensor uniform =
        Uniform(source, spec.at("shape").get<std::vector<int64_t>>());
    weights.emplace_back(name, spec.at("offset").get<double>() +
                                   spec.at("scale").get<double>() * uniform);
  }
  for (const auto& [name, tensor] : tensors_) {
    if (name.starts_with("state."))
      weights.emplace_back(name.substr(6), tensor);
  }
  EXPECT_EQ(quintet::LoadWeights(weights, /*strict=*/true, model),
            absl::OkStatus())
      << name_;
  model.to(device_);
}

void ParityCase::Check(const std::string& name, const at::Tensor& got) {
  checked_.insert(name);
  const at::Tensor want = Get(name);
  const double tolerance =
      header_.at("tolerance").at(name.substr(0, name.find('.')));
  const double error = kernels::RelativeError(
      got.dim() == 0 && want.dim() == 1 ? got.reshape({1}) : got, want);
  EXPECT_LE(error, tolerance)
      << name_ << ": " << name << " has shape " << got.sizes()
      << ", and should have " << want.sizes();
  worst_ = std::max(worst_, {error / tolerance, name});
}

void ParityCase::CheckMost(const std::string& name, const at::Tensor& got,
                           double distance, double share) {
  checked_.insert(name);
  const at::Tensor want = Get(name).cpu();
  ASSERT_EQ(got.numel(), want.numel()) << name_ << ": " << name;
  const at::Tensor near =
      (got.detach().cpu().reshape_as(want) - want).abs() <= distance;
  EXPECT_LE(near.logical_not().mean(at::kDouble).item<double>(), share)
      << name_ << ": " << name;
}

void ParityCase::CheckGradients(const torch::nn::Module& model) {
  const auto parameters = model.named_parameters();
  const std::vector<std::string> names = header_.at("grad_names");
  std::vector<at::Tensor> norms;
  std::vector<at::Tensor> probes;
  std::set<const c10::TensorImpl*> listed;
  for (const std::string& name : names) {
    ASSERT_TRUE(parameters[name].grad().defined())
        << name_ << ": " << name << " got no gradient";
    listed.insert(parameters[name].unsafeGetTensorImpl());
    const at::Tensor grad = parameters[name].grad().to(at::kCPU, at::kDouble);
    norms.push_back(grad.norm());
    probes.push_back((grad * Uniform("probe/" + name, grad.sizes())).sum());
  }
  for (const auto& parameter : parameters) {
    EXPECT_TRUE(!parameter->grad().defined() ||
                listed.contains(parameter->unsafeGetTensorImpl()))
        << name_ << ": " << parameter.key() << " should get no gradient";
  }
  Check("grad.norm", at::stack(norms));
  Check("grad.probe", at::stack(probes));
}

at::Tensor ParityCase::Uniform(const std::string& name,
                               at::IntArrayRef shape) const {
  const uint64_t key = HashName(name) + header_.at("seed").get<uint64_t>();
  std::vector<double> values(c10::multiply_integers(shape));
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<double>(DeriveKey(key, i) >> 11) * 0x1p-52 - 1;
  return at::tensor(values).view(shape);
}

}  // namespace quintet
