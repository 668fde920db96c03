#include "data/loader.h"

#include <ATen/ATen.h>
#include <ATen/Parallel.h>
#include <omp.h>

#include <utility>

namespace quintet {

Loader::Loader(const Dataset& dataset, Sampler sampler, const Options& options)
    : dataset_(dataset),
      options_(options),
      sampler_(std::move(sampler)),
      next_to_load_(options.first_step),
      next_to_give_(options.first_step) {
  for (int i = 0; i < options.threads; ++i)
    threads_.emplace_back(&Loader::Work, this);
}

Loader::~Loader() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

absl::StatusOr<StepBatches> Loader::Next() {
  std::unique_lock lock(mutex_);
  TORCH_CHECK(next_to_give_ < options_.end_step, "Loader: no steps are left");
  changed_.wait(lock, [&] { return ready_.contains(next_to_give_); });
  absl::StatusOr<StepBatches> batches =
      std::move(ready_.extract(next_to_give_++).mapped());
  lock.unlock();
  changed_.notify_all();
  return batches;
}

void Loader::Work() {
  // Otherwise LibTorch would start a thread pool for each loader thread.
  at::internal::lazy_init_num_threads();
  omp_set_num_threads(1);

  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] {
      return stopping_ ||
             next_to_load_ < next_to_give_ + int64_t{2} * options_.threads;
    });
    if (stopping_ || next_to_load_ >= options_.end_step) return;
    const int64_t step = next_to_load_++;
    const std::vector<SampleDraw> plan = sampler_.Plan(step);
    lock.unlock();
    absl::StatusOr<StepBatches> batches = Load(plan);
    lock.lock();
    ready_.emplace(step, std::move(batches));
    changed_.notify_all();
  }
}

absl::StatusOr<StepBatches> Loader::Load(
    const std::vector<SampleDraw>& plan) const try {
  StepBatches batches;
  for (const auto samples : ShareOfRank(plan, options_.rank, options_.ranks,
                                        options_.micro_batch_size)) {
    ASSIGN_OR_RETURN(batches.emplace_back(), LoadBatch(dataset_, samples));
    if (options_.finish) options_.finish(batches.back());
    if (options_.device.is_cpu()) continue;
    const c10::DeviceGuard own_gpu(options_.device);
    for (auto& [name, tensor] : batches.back().tensors)
      tensor = tensor.pin_memory();
  }
  return batches;
} catch (const std::exception& error) {
  return absl::InternalError(absl::StrCat("loading a batch: ", error.what()));
}

}  // namespace quintet
