#include "kernels/testing/cuda_stand_in.h"

#include <ucontext.h>

#include <array>
#include <limits>
#include <memory>
#include <stdexcept>
#include <vector>

namespace quintet::kernels::stand_in {
namespace {

constexpr int kWarpSize = 32;
constexpr int kMaxThreads = 1024;
constexpr size_t kStackBytes = 128 << 10;

struct Barrier {
  int arrived = 0;
  int64_t generation = 0;
};

struct Warp {
  Barrier barrier;
  // Two sets of slots, so that one barrier per exchange is enough.
  std::array<std::array<uint64_t, kWarpSize>, 2> slots = {};
};

struct Fibre {
  ucontext_t context = {};
  std::unique_ptr<char[]> stack =
      std::make_unique_for_overwrite<char[]>(kStackBytes);
  bool finished = false;
  const Barrier* barrier = nullptr;  // What it waits for, if anything,
  int64_t generation = 0;            // and since when.
};

struct RunningBlock {
  const std::function<void()>* kernel = nullptr;
  std::vector<Fibre> fibres;
  std::vector<Warp> warps;
  std::vector<float> shared;
  Barrier barrier;
  ucontext_t scheduler = {};
};

RunningBlock& Running() {
  static auto* const block = new RunningBlock;
  return *block;
}

// Always yields, so that threads go on in the chosen order.
void Wait(Barrier& barrier, unsigned threads) {
  Fibre& fibre = Running().fibres[threadIdx.x];
  fibre.barrier = &barrier;
  fibre.generation = barrier.generation;
  if (++barrier.arrived == static_cast<int>(threads)) {
    barrier = {0, barrier.generation + 1};
  }
  swapcontext(&fibre.context, &Running().scheduler);
}

void RunThread() {
  (*Running().kernel)();
  Running().fibres[threadIdx.x].finished = true;
}

// Runs one warp until all its threads wait for the block or have finished.
// Returns whether any thread moved.
bool RunWarp(RunningBlock& block, int warp) {
  const int64_t block_generation = block.barrier.generation;
  bool moved = false;
  for (bool again = true;
       again && block.barrier.generation == block_generation;) {
    again = false;
    for (int turn = 0; turn < kWarpSize; ++turn) {
      threadIdx.x = warp * kWarpSize +
                    (stand_in_device.reverse ? kWarpSize - 1 - turn : turn);
      Fibre& fibre = block.fibres[threadIdx.x];
      const bool waiting = fibre.barrier != nullptr &&
                           fibre.barrier->generation == fibre.generation;
      if (fibre.finished || waiting) continue;
      swapcontext(&block.scheduler, &fibre.context);
      moved = again = true;
    }
  }
  return moved;
}

void RunBlock(RunningBlock& block, int threads) {
  const int warps = threads / kWarpSize;
  block.barrier = {};
  block.warps.assign(warps, {});
  for (int thread = 0; thread < threads; ++thread) {
    Fibre& fibre = block.fibres[thread];
    fibre.finished = false;
    fibre.barrier = nullptr;
    getcontext(&fibre.context);
    fibre.context.uc_stack = {.ss_sp = fibre.stack.get(),
                              .ss_size = kStackBytes};
    fibre.context.uc_link = &block.scheduler;
    makecontext(&fibre.context, &RunThread, 0);
  }
  for (bool moved = true; moved;) {
    moved = false;
    for (int turn = 0; turn < warps; ++turn) {
      moved |=
          RunWarp(block, stand_in_device.reverse ? warps - 1 - turn : turn);
    }
  }
  for (int thread = 0; thread < threads; ++thread) {
    if (!block.fibres[thread].finished) {
      throw std::logic_error("some threads skipped a barrier or a shuffle");
    }
  }
}

}  // namespace

void RunGrid(int64_t blocks, int threads, int64_t shared_bytes,
             const std::function<void()>& kernel) {
  if (blocks <= 0 || threads <= 0 || threads > kMaxThreads ||
      threads % kWarpSize != 0 || shared_bytes > MaxSharedBytes()) {
    throw std::logic_error("invalid launch configuration");
  }
  RunningBlock& block = Running();
  block.kernel = &kernel;
  if (std::ssize(block.fibres) < threads) block.fibres.resize(threads);
  gridDim.x = blocks;
  blockDim.x = threads;
  for (int64_t turn = 0; turn < blocks; ++turn) {
    blockIdx.x = stand_in_device.reverse ? blocks - 1 - turn : turn;
    // A new vector, so that AddressSanitizer sees its true end.
    block.shared = std::vector<float>(shared_bytes / sizeof(float),
                                      std::numeric_limits<float>::quiet_NaN());
    RunBlock(block, threads);
  }
}

void BlockBarrier() { Wait(Running().barrier, blockDim.x); }

uint64_t ExchangeInWarp(uint64_t bits, unsigned source) {
  Warp& warp = Running().warps[threadIdx.x / kWarpSize];
  auto& slots = warp.slots[warp.barrier.generation % 2];
  slots[threadIdx.x % kWarpSize] = bits;
  Wait(warp.barrier, kWarpSize);
  return slots[source];
}

float* DynamicShared() { return Running().shared.data(); }

}  // namespace quintet::kernels::stand_in
