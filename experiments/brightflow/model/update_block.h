// RAFT's recurrent refinement. Flow is [n, height, width, 2] here, in cells.

#ifndef QUINTET_EXPERIMENTS_BRIGHTFLOW_MODEL_UPDATE_BLOCK_H_
#define QUINTET_EXPERIMENTS_BRIGHTFLOW_MODEL_UPDATE_BLOCK_H_

#include "experiments/brightflow/model/matching.h"
#include "kernels/gru_gates/op.h"

namespace quintet::brightflow {

// The logits for ConvexUpsample().
class UpsamplingHead : public torch::nn::Module {
 public:
  UpsamplingHead(int64_t inputs, int64_t factor);

  at::Tensor Forward(Filters& filters, const at::Tensor& x) const;

 private:
  Conv hidden_, out_;
};

// Two 3x3 convolutions with a ReLU between.
class OffsetHead : public torch::nn::Module {
 public:
  OffsetHead(int64_t inputs, int64_t width, int64_t outputs)
      : hidden_(AddConv(*this, "conv1", inputs, width, 3)),
        out_(AddConv(*this, "conv2", width, outputs, 3)) {}

  at::Tensor Forward(Filters& filters, const at::Tensor& x) const {
    return filters[out_](filters[hidden_](x, /*relu=*/true));
  }

 private:
  Conv hidden_, out_;
};

class UpdateBlock : public torch::nn::Module {
 public:
  // What one run of iterations carries.
  struct State {
    at::Tensor hidden;
    // The context's part of each GRU's three gates, which never changes.
    std::vector<std::vector<at::Tensor>> fixed;
    Attend attend;  // For GMA.
  };

  explicit UpdateBlock(const ModelConfig& config);

  int64_t hidden_width() const { return hidden_width_; }
  int64_t context_width() const { return context_width_; }
  int radius() const { return radius_; }
  // Null if the flow is interpolated.
  const UpsamplingHead* upsampling() const { return upsampling_.get(); }

  State Start(Filters& filters, const at::Tensor& hidden,
              const at::Tensor& context) const;
  // Moves the state on, and gives the change to the flow.
  at::Tensor Step(Filters& filters, const at::Tensor& matches,
                  const at::Tensor& flow, State& state) const;

 private:
  struct Gru {
    Conv update, reset, candidate;
  };

  std::vector<at::Tensor> Motion(Filters& filters, const at::Tensor& matches,
                                 const at::Tensor& flow,
                                 const Attend& attend) const;

  bool is_sparse_;
  int64_t hidden_width_, context_width_;
  int radius_;
  Conv matches_in_, matches_out_, flow_in_, flow_out_, motion_;
  std::vector<Gru> grus_;
  std::shared_ptr<OffsetHead> flow_head_;
  std::shared_ptr<UpsamplingHead> upsampling_;
  Conv to_values_, project_;  // For GMA.
  at::Tensor global_share_;
};

}  // namespace quintet::brightflow

#endif  // QUINTET_EXPERIMENTS_BRIGHTFLOW_MODEL_UPDATE_BLOCK_H_
