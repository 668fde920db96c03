#include "lib/train/runtime.h"

#include <ATen/autocast_mode.h>
#include <glog/logging.h>
#include <sched.h>
#include <torch/torch.h>

#include <fstream>

#include "kernels/common/allocator.h"
#include "lib/gpu/gpu.h"

namespace quintet {
namespace {

int DefaultThreads(const World& world) {
  // LibTorch counts physical cores, or obeys OMP_NUM_THREADS, which is per
  // rank.
  static const int kLibTorchDefault = at::get_num_threads();
  if (std::getenv("OMP_NUM_THREADS") != nullptr) return kLibTorchDefault;
  if (world.cores > 0) return world.cores;
  cpu_set_t allowed;
  const int cores = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                        ? CPU_COUNT(&allowed)
                        : kLibTorchDefault;
  return std::max(1, std::min(kLibTorchDefault, cores) / world.local_size);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Runtime>> Runtime::Start(
    const TrainerConfig& config, const World& world) {
  kernels::InstallCpuAllocator();
  at::set_num_threads(config.threads() > 0 ? config.threads()
                                           : DefaultThreads(world));
  ASSIGN_OR_RETURN(
      const at::Device device,
      InContext("trainer.device",
                gpu::ChooseDevice(config.device(), world.local_rank)));
  if (device.is_cuda()) {
    at::globalContext().setAllowTF32CuBLAS(config.cuda().tf32());
    at::globalContext().setAllowTF32CuDNN(config.cuda().tf32());
    at::globalContext().setBenchmarkCuDNN(config.cuda().autotune());
  } else if (config.precision() == TrainerConfig::BFLOAT16 &&
             __builtin_cpu_supports("avx512bf16") == 0) {
    LOG(WARNING) << "trainer.precision: this processor has no AVX-512 BF16, so "
                    "BFLOAT16 is slower than FLOAT32, often many times over";
  }
  return std::make_unique<Runtime>(config, device);
}

Runtime::Runtime(const TrainerConfig& config, at::Device device)
    : device_(device),
      precision_(config.precision()),
      backend_(config.kernels() == TrainerConfig::REFERENCE ||
                       config.detect_anomaly()
                   ? kernels::Backend::kReference
                   : kernels::CurrentBackend()) {}

absl::StatusOr<std::unique_ptr<Experiment>> Runtime::Create(
    const ExperimentDefinition& definition, const Config& config,
    const Assets& assets) const {
  // The generator keeps only 32 bits of its seed, so fold the rest in.
  const uint64_t seed = TrainerSection(config).seed();
  at::manual_seed(seed ^ (seed >> 32));
  ASSIGN_OR_RETURN(std::unique_ptr<Experiment> experiment,
                   definition.create(config, assets));
  experiment->model().to(device_);
  return experiment;
}

ScopedPrecision::ScopedPrecision(const Runtime& runtime)
    : device_(runtime.device().type()),
      active_(runtime.precision() == TrainerConfig::BFLOAT16) {
  if (!active_) return;
  at::autocast::set_autocast_dtype(device_, at::kBFloat16);
  at::autocast::set_autocast_enabled(device_, true);
}

ScopedPrecision::~ScopedPrecision() {
  if (!active_) return;
  at::autocast::set_autocast_enabled(device_, false);
  // Otherwise the next pass would use this one's rounded weights.
  at::autocast::clear_cache();
}

ScopedEvaluation::ScopedEvaluation(torch::nn::Module& model) {
  modes_.emplace_back(&model, model.is_training());
  for (const auto& module : model.modules(/*include_self=*/false))
    modes_.emplace_back(module.get(), module->is_training());
  model.eval();
}

ScopedEvaluation::~ScopedEvaluation() {
  for (const auto& [module, training] : modes_) {
    if (module->is_training() != training) module->train(training);
  }
}

double PeakResidentMegabytes() {
  // getrusage() would include what the parent had when it started this process.
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  double kilobytes = 0;
  status >> kilobytes;
  return kilobytes / 1024;
}

}  // namespace quintet
