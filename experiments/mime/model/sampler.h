// Furnishes many rooms at once, a box at a time.

#ifndef QUINTET_EXPERIMENTS_MIME_MODEL_SAMPLER_H_
#define QUINTET_EXPERIMENTS_MIME_MODEL_SAMPLER_H_

#include <cstdint>
#include <span>
#include <vector>

#include "experiments/mime/model/network.h"

namespace quintet::mime {

// [boxes, 7], on the CPU. The original's overlaps turn each box the wrong way,
// which `mirrored` repeats.
at::Tensor BoxTensor(std::span<const Box> boxes, bool mirrored);

// One layout to make.
struct Job {
  const Room* room = nullptr;  // Its furniture is not read.
  int walk = 0;
  uint64_t key = 0;  // Decides every draw.
  Layout placed;
  std::vector<int> first_labels;  // Classes to place before any other.
};

class LayoutSampler {
 public:
  // A class, then a component and a value for x, y, z, yaw and three sizes.
  static constexpr int kDrawsPerStep = 1 + 2 * kBoxFields;

  struct State {
    Layout layout;
    std::vector<Human> waiting;  // The first is the anchor.
    std::vector<int> wanted;     // What is left of first_labels.
    int steps_left = 0;
    bool changed = true;  // Since its query was computed.
  };
  // What one step drew, kept or not, with a row for each job in it.
  struct Draws {
    at::Tensor queries, probabilities, labels, scaled_boxes;
    std::vector<float> overlaps;  // With the humans; -1 if none waits.
  };

  // `floors` has the floor encoder's vector for each job.
  LayoutSampler(const Network& network, const Statistics& statistics,
                SamplingConfig config, std::span<const Job> jobs,
                at::Tensor floors);

  const State& state(int64_t job) const { return states_[job]; }

  // `uniforms` is [jobs, kDrawsPerStep].
  Draws Step(const std::vector<int64_t>& jobs, const at::Tensor& uniforms);

 private:
  bool released() const {
    return config_.protocol() == SamplingConfig::RELEASED;
  }
  State Start(const Job& job) const;
  void UpdateQueries(const std::vector<int64_t>& jobs);
  Draws Draw(const std::vector<int64_t>& jobs,
             const at::Tensor& uniforms) const;
  // Keeps or discards a piece, and gives its overlap.
  float Offer(const Piece& piece, State& state) const;

  const Network& network_;
  const Statistics& statistics_;
  SamplingConfig config_;
  at::Tensor floors_, queries_;
  std::vector<State> states_;
};

// A layout for each job, starting with what it has placed. Neighbouring jobs of
// one room and walk share its encoding. The network is in evaluation mode.
std::vector<Layout> Furnish(const Network& network,
                            const Statistics& statistics,
                            const SamplingConfig& config,
                            std::span<const Job> jobs);

}  // namespace quintet::mime

#endif  // QUINTET_EXPERIMENTS_MIME_MODEL_SAMPLER_H_
