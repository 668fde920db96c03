#include "experiments/brightflow/model/objective.h"

#include <torch/torch.h>

namespace quintet::brightflow {
namespace {

FlowNet::Encoded Encode(const FlowNet& model, Filters& filters,
                        const at::Tensor& images, Noise& noise,
                        const std::string& pass) {
  FlowNet::Encoded encoded = model.Encode(filters, images);
  if (const double rate = model.config().dropout(); rate > 0) {
    for (const auto& [name, maps] : {std::pair("features", &encoded.features),
                                     {"context", &encoded.context}})
      *maps =
          *maps *
          noise.Dropout(pass + name, rate, noise.samples(), 2 * maps->size(3))
              .view({maps->size(0), 1, 1, -1});
  }
  return encoded;
}

}  // namespace

std::vector<Term> TrainingTerms(const BrightFlowConfig& config, int64_t step) {
  const LossConfig& loss = config.loss();
  const Stages stages = Stages::At(step, config);
  const double risen = step >= loss.selfsup_full()
                           ? 1
                           : static_cast<double>(step - loss.selfsup_start()) /
                                 (loss.selfsup_full() - loss.selfsup_start());
  return {
      {"photo", 1},
      {"smooth", loss.smoothness_weight()},
      {.name = "selfsup",
       .weight = stages.supervises_itself ? risen * loss.selfsup_weight() : 0,
       .logs_weight = true},
      {"correc", stages.corrects ? loss.correction_weight() : 0},
      {"mean_mask"},
      {"mean_flow"},
      {"corrections_used"}};
}

Crops CropsOf(const Batch& batch) {
  const auto frames = [&](const char* name) {
    return batch.tensors.at(name).flatten(0, 1);
  };
  Crops crops = Crops::Whole(frames("plain"));
  crops.jittered = crops.jittered_canvas = frames("jittered");
  crops.keep = frames("keep").to(at::kFloat);
  if (!batch.tensors.contains("frames")) return crops;
  crops.frames = frames("frames");
  crops.plain_canvas = frames("plain_canvas");
  crops.jittered_canvas = batch.tensors.contains("jittered_canvas")
                              ? frames("jittered_canvas")
                              : at::Tensor();
  return crops;
}

TrainingPass RunTrainingPass(const BrightFlow& model,
                             const BrightFlowConfig& config, int64_t step,
                             const Batch& batch, Noise& noise) {
  const auto frames = [&](const char* name) {
    return batch.tensors.at(name).flatten(0, 1);
  };
  const Crops crops = CropsOf(batch);
  const Stages stages = Stages::At(step, config);

  Filters filters;
  const FlowNet& network = *model.flow;
  const auto refine = [&](const FlowNet::Encoded& encoded,
                          bool every_iteration) {
    return network.Refine(filters, encoded, Opposite(encoded.features),
                          every_iteration);
  };
  TrainingPass pass;
  const FlowNet::Encoded encoded =
      Encode(network, filters, crops.jittered, noise, "jittered");
  at::Tensor selfsup;
  if (stages.supervises_itself) {
    // In one batch, each weight that is read serves both.
    const FlowNet::Encoded student =
        Encode(network, filters, frames("student"), noise, "student");
    const std::vector<at::Tensor> flows =
        refine({at::cat({encoded.features, student.features}),
                at::cat({encoded.context, student.context})},
               /*every_iteration=*/true)
            .chunk(2);
    pass.flows = flows[0];
    pass.student_flows = flows[1];
    {
      const at::NoGradGuard no_gradients;
      pass.teacher_flows =
          refine(Encode(network, filters, crops.plain, noise, "teacher"),
                 /*every_iteration=*/false);
    }
    selfsup =
        SelfSupervision(config.loss(), pass.student_flows, pass.teacher_flows,
                        frames("student_keep").to(at::kFloat));
  } else {
    pass.flows = refine(encoded, /*every_iteration=*/true);
  }

  const FrameLosses losses =
      FindFrameLosses(config, stages, crops, pass.flows,
                      [&](const at::Tensor& input, bool for_plain) {
                        return pass.corrections[for_plain ? 1 : 0] =
                                   model.corrector->Correct(filters, input);
                      });
  pass.masks = losses.masks;
  const auto forward = [](const at::Tensor& maps) {
    return maps.detach().slice(0, 0, {}, 2).flatten(1).abs().mean(1);
  };
  const at::Tensor zeros =
      at::zeros({crops.plain.size(0) / 2}, pass.flows.options());
  pass.terms = at::stack(
      {ByPair(losses.photo), ByPair(losses.smooth),
       selfsup.defined() ? ByPair(selfsup) : zeros,
       stages.corrects ? ByPair(losses.correction) : zeros,
       ByPair(losses.masks.select(1, 0)), forward(pass.flows.select(1, 0)),
       stages.uses_corrections ? forward(losses.good) : zeros});
  return pass;
}

}  // namespace quintet::brightflow
