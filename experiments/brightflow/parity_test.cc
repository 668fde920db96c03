#include <torch/torch.h>

#include "data/formats/flow.h"
#include "data/formats/image.h"
#include "data/testing/status_and_files.h"
#include "experiments/brightflow/experiment.h"
#include "experiments/brightflow/inference.h"
#include "experiments/brightflow/model/objective.h"
#include "kernels/common/warp.h"
#include "kernels/testing/harness.h"
#include "lib/checkpoint/weights.h"
#include "lib/config/text.h"
#include "lib/testing/parity_case.h"
#include "lib/train/schedule.h"

namespace quintet::brightflow {
namespace {

using absl::StrCat;
using kernels::TestBackend;

// The field for each of the original's options that has just one.
constexpr std::pair<std::string_view, std::string_view> kFields[] = {
    {"model", "model.kind"},
    {"iters", "model.iterations"},
    {"upsampling_mode", "model.upsampling"},
    {"pad_mode", "model.pad_mode"},
    {"num_heads", "model.num_heads"},
    {"num_k", "model.num_k"},
    {"sequence_weight", "loss.sequence_weight"},
    {"occlusions", "loss.occlusions"},
    {"use_full_size_warping", "loss.full_size_warping"},
    {"census_weight_flow", "loss.photo.census"},
    {"l1_weight_flow", "loss.photo.l1"},
    {"unflow_weight_flow", "loss.photo.l1_ssim"},
    {"smoothness_order", "loss.smoothness_order"},
    {"smoothness_weight", "loss.smoothness_weight"},
    {"selfsup_starting_step", "loss.selfsup_start"},
    {"selfsup_end_rising_step", "loss.selfsup_full"},
    {"selfsup_weight_max", "loss.selfsup_weight"},
    {"selfsup_distance", "loss.selfsup_distance"},
    {"l1_weight_correc", "loss.correction.l1"},
    {"census_weight_correc", "loss.correction.census"},
    {"unflow_weight_correc", "loss.correction.l1_ssim"},
    {"correc_weight", "loss.correction_weight"},
    {"correc_starting_step", "loss.correction_start"},
    {"correc_in_photo_starting_step", "loss.corrected_photo_start"},
    {"smart_clamp", "loss.smart_clamp"},
    {"keep_good_corrections_only", "loss.keep_good_corrections_only"}};

BrightFlowConfig ConfigOf(nlohmann::json options) {
  BrightFlowConfig config;
  // The original's defaults, where ours differ.
  EXPECT_EQ(
      ParseConfig("loss { selfsup_cap: 100 correction_weight: 0 "
                  "correction_start: 0 corrected_photo_start: 0 smart_clamp: "
                  "false keep_good_corrections_only: false }",
                  "defaults", config),
      absl::OkStatus());
  for (const auto& [option, field] : kFields) {
    if (!options.contains(option)) continue;
    const nlohmann::json& value = options.at(option);
    EXPECT_EQ(ApplyOverride(
                  StrCat(field, "=",
                         value.is_string()
                             ? absl::AsciiStrToUpper(value.get<std::string>())
                             : value.dump()),
                  config),
              absl::OkStatus());
    options.erase(option);
  }
  const auto take = [&](const char* flag) {
    const bool value = options.value(flag, false);
    options.erase(flag);
    return value;
  };
  ModelConfig& model = *config.mutable_model();
  if (take("small") && model.kind() == ModelConfig::RAFT)
    model.set_kind(ModelConfig::SMALL_RAFT);
  if (take("position_and_content"))
    model.set_attention(ModelConfig::POSITION_AND_CONTENT);
  if (take("position_only")) model.set_attention(ModelConfig::POSITION);
  model.set_corrector(ModelConfig::FRAMES);
  if (take("occ_and_out_in_correc_inputs"))
    model.set_corrector(ModelConfig::WITH_MASK_AND_INSIDE);
  if (take("no_FSW_occ_in_correc_inputs"))
    model.set_corrector(ModelConfig::WITH_CROPPED_MASK);
  if (take("occ_in_correc_inputs")) model.set_corrector(ModelConfig::WITH_MASK);
  if (options.value("mode", "") != "flow_correc") model.clear_corrector();
  for (const char* known : {"mode", "sequentially", "total_step", "other_steps",
                            "weights_file", "pairs"})
    options.erase(known);
  EXPECT_EQ(options, nlohmann::json::object()) << "unknown options";
  return config;
}

at::Tensor Thin(const at::Tensor& maps, int64_t step = 7, int64_t first = 0) {
  return maps.slice(-2, first, {}, step).slice(-1, first, {}, step);
}
at::Tensor Pairs(const at::Tensor& values) {
  return values.unflatten(0, {-1, 2});
}

// As Collate() gives it.
Batch BatchOf(const ParityCase& recorded, const BrightFlowConfig& config) {
  Batch batch;
  for (const auto& [ours, theirs] : {std::pair("plain", "ims"),
                                     {"jittered", "ims_aug"},
                                     {"student", "ims_aug_stud"},
                                     {"plain_canvas", "ims_uncropped"},
                                     {"jittered_canvas", "ims_aug_uncropped"},
                                     {"keep", "masks_eraser"},
                                     {"student_keep", "masks_eraser_stud"}}) {
    if (recorded.Has(StrCat("input.", theirs)))
      batch.tensors[ours] = recorded.Get(StrCat("input.", theirs))
                                .movedim(2, -1)
                                .squeeze(-1)
                                .contiguous();
  }
  if (config.loss().full_size_warping()) {
    const at::Tensor frames =
        at::cat({recorded.Get("input.pad_params").slice(1, 0, {}, 2),
                 recorded.Get("input.orig_dims").flip(1)},
                1);
    batch.tensors["frames"] =
        frames.to(at::kInt).unsqueeze(1).expand({-1, 2, 4});
  }
  return batch;
}

// The terms' means, and their weighted sum as "loss_total".
std::map<std::string, at::Tensor> Means(const BrightFlowConfig& config,
                                        int64_t step,
                                        const at::Tensor& values) {
  std::map<std::string, at::Tensor> means = {
      {"loss_total", at::zeros({}, values.options())}};
  int64_t row = 0;
  for (const Term& term : TrainingTerms(config, step)) {
    means[term.name] = values[row++].mean();
    means["loss_total"] = means["loss_total"] + term.weight * means[term.name];
  }
  return means;
}

void CheckIfRecorded(ParityCase& recorded, const std::string& name,
                     const at::Tensor& got) {
  if (recorded.Has(name)) recorded.Check(name, got);
}

// The encoders and the first iteration.
void CheckFirstIteration(ParityCase& recorded, const FlowNet& model,
                         const at::Tensor& images) {
  const at::NoGradGuard no_gradients;
  const bool sparse = model.config().kind() == ModelConfig::SCV;
  const auto recorded_part = [&](const at::Tensor& maps) {
    return maps.slice(0, 0, {}, sparse ? 2 : 1).movedim(3, 1);
  };
  const auto few = [](const at::Tensor& maps) {
    return Thin(maps.slice(1, 0, {}, 16), 2);
  };
  Filters filters;
  FlowNet::Trace trace;
  const FlowNet::Encoded encoded = model.Encode(filters, images);
  model.Refine(filters, encoded, Opposite(encoded.features),
               /*every_iteration=*/false, &trace);
  const int64_t side = model.config().kind() == ModelConfig::SMALL_RAFT ? 7 : 9;
  recorded.Check("output.fmap", few(encoded.features.movedim(3, 1)));
  recorded.Check("output.context", few(recorded_part(encoded.context)));
  recorded.Check(
      "output.corr0",
      Thin(recorded_part(sparse ? trace.matches
                                : trace.matches.unflatten(3, {-1, side, side})
                                      .mT()
                                      .flatten(3)),
           5, 1));
  recorded.Check("output.hidden0", few(recorded_part(trace.hidden)));
  recorded.Check("output.delta0", recorded_part(trace.change));
}

at::Tensor Infer(const FlowNet& model, const at::Tensor& first,
                 const at::Tensor& second) {
  const at::NoGradGuard no_gradients;
  Inference inference(model);
  Inference::Frame from = inference.Encode(first);
  return inference.Flow(from, inference.Encode(second));
}

// Small modules hardly show in the whole vector of norms.
void CheckEachModule(const ParityCase& recorded, const BrightFlow& model) {
  const at::Tensor wanted = recorded.Get("grad.norm");
  const auto parameters = model.named_parameters();
  std::map<std::string, std::array<std::vector<at::Tensor>, 2>> modules;
  int64_t index = 0;
  for (const std::string& name :
       recorded.header().at("grad_names").get<std::vector<std::string>>()) {
    const std::vector<std::string> parts = absl::StrSplit(name, '.');
    auto& [got, want] = modules[parts[0] + parts[1] +
                                (parts[1] == "update_block" ? parts[2] : "")];
    got.push_back(parameters[name].grad().norm());
    want.push_back(wanted[index++]);
  }
  for (const auto& [name, norms] : modules)
    EXPECT_LT(kernels::RelativeError(at::stack(norms[0]), at::stack(norms[1])),
              3e-3)
        << name;
}

void ReplayTraining(ParityCase& recorded) {
  const BrightFlowConfig config = ConfigOf(recorded.config());
  BrightFlow model(config.model());
  recorded.LoadWeights(model);
  const Batch batch = BatchOf(recorded, config);
  model.eval();
  std::vector<at::Tensor> inferred;
  for (const at::Tensor& pair :
       batch.tensors.at("plain").slice(2, 0, -3).slice(3, 0, -5).unbind())
    inferred.push_back(Infer(*model.flow, pair[0], pair[1]));
  recorded.Check("output.infer.flow", Thin(at::stack(inferred)));
  model.train();
  CheckFirstIteration(recorded, *model.flow,
                      batch.tensors.at("jittered").flatten(0, 1));

  Noise noise(at::zeros({std::ssize(inferred)},
                        inferred[0].options().dtype(at::kLong)));
  const int64_t step = recorded.config().at("total_step");
  const TrainingPass pass = RunTrainingPass(model, config, step, batch, noise);
  const std::map<std::string, at::Tensor> means =
      Means(config, step, pass.terms);
  for (const auto& [name, mean] : means) {
    // The original records self-supervision before its cap, and adds it after.
    if (name != "selfsup" || mean.item<float>() < 99.9)
      CheckIfRecorded(recorded, "output." + name, mean);
  }
  recorded.Check("output.flows_aug", Thin(Pairs(pass.flows)));
  recorded.Check("output.mask_means", Pairs(pass.masks.mean({2, 3})));
  for (const int plain : {0, 1}) {
    if (pass.corrections[plain].defined())
      recorded.Check(plain == 1 ? "output.correcs" : "output.correcs_aug",
                     Thin(Pairs(pass.corrections[plain])));
  }
  if (pass.student_flows.defined()) {
    recorded.Check("output.flows_stud", Thin(Pairs(pass.student_flows)));
    recorded.Check("output.flows_teacher",
                   Thin(Pairs(pass.teacher_flows.squeeze(1))));
    for (const LossConfig::Distance distance :
         {LossConfig::L1, LossConfig::CHARBONNIER, LossConfig::HUBER,
          LossConfig::HUBER_CHARBONNIER}) {
      LossConfig loss;
      loss.set_sequence_weight(config.loss().sequence_weight());
      loss.set_selfsup_distance(distance);
      const at::Tensor value =
          SelfSupervision(
              loss, pass.student_flows.detach(), pass.teacher_flows,
              batch.tensors.at("student_keep").flatten(0, 1).to(at::kFloat))
              .mean();
      recorded.Check(
          "output.selfsup_by." +
              absl::AsciiStrToLower(LossConfig::Distance_Name(distance)),
          value);
      if (distance == config.loss().selfsup_distance())
        recorded.Check("output.selfsup", value);
    }
  }
  means.at("loss_total").backward();
  recorded.CheckGradients(model);
  CheckEachModule(recorded, model);

  const at::NoGradGuard no_gradients;
  for (const int64_t other : recorded.config().at("other_steps")) {
    const std::map<std::string, at::Tensor> early =
        Means(config, other,
              RunTrainingPass(model, config, other, batch, noise).terms);
    for (const char* name : {"photo", "loss_total"})
      recorded.Check(StrCat("output.step", other, ".", name), early.at(name));
  }
}

void ReplayLosses(ParityCase& recorded, const std::string& variant,
                  const nlohmann::json& options) {
  BrightFlowConfig config = ConfigOf(options);
  const Stages stages = Stages::At(options.at("total_step"), config);
  const Crops crops = CropsOf(BatchOf(recorded, config));
  std::map<std::string, at::Tensor> inputs;
  for (const char* name : {"flows_aug", "correcs_aug", "correcs"})
    inputs[name] = recorded.Get(StrCat("input.", name)).requires_grad_();
  const at::Tensor flows = inputs["flows_aug"].flatten(0, 1);
  const auto check = [&](const std::string& name, const at::Tensor& got) {
    recorded.Check(StrCat("output.", variant, ".", name), got);
  };
  const auto check_term = [&](const std::string& term,
                              const at::Tensor& values) {
    check(term, values.mean());
    for (const auto& [name, input] : inputs) {
      if (const std::string key =
              StrCat("grad.input.", name, ".", variant, ".", term);
          recorded.Has(key))
        recorded.Check(key, torch::autograd::grad({values.mean()}, {input})[0]);
    }
    return values.mean().detach();
  };

  const FrameLosses losses = FindFrameLosses(
      config, stages, crops, flows,
      [&](const at::Tensor& input, bool for_plain) {
        if (!for_plain) check("corrector_input", Thin(Pairs(input), 2));
        return inputs[for_plain ? "correcs" : "correcs_aug"].flatten(0, 1);
      });
  at::Tensor total =
      check_term("photo", losses.photo) +
      config.loss().smoothness_weight() * check_term("smooth", losses.smooth);
  if (stages.corrects)
    total += config.loss().correction_weight() *
             check_term("correc", losses.correction);
  check("loss_total", total);
  check("masks", Pairs(losses.masks.unsqueeze(2)));
  check("ims_warp", Pairs(kernels::Warp(losses.compared_canvas,
                                        flows.slice(1, 0, 1), crops.frames)
                              .squeeze(1)));
  check("mean_mask", losses.masks.select(1, 0).mean());
  check("mean_flow", Pairs(flows).select(1, 0).select(1, 0).abs().mean());
  if (stages.uses_corrections) {
    check("best_indices", Pairs(losses.good.unsqueeze(1)));
    check("mean_best", Pairs(losses.good).select(1, 0).mean());
  }
  config.mutable_loss()->set_edge_scale(255);
  check_term("smooth_unit",
             FindFrameLosses(config, {}, crops,
                             inputs["flows_aug"].flatten(0, 1), nullptr)
                 .smooth);
}

void ReplaySchedule(ParityCase& recorded) {
  const nlohmann::json& options = recorded.config();
  const int64_t steps = options.at("num_steps");
  ASSERT_EQ(options.at("init_step"), 0);
  ScheduleConfig schedule;
  if (options.at("scheduler") == "raft") {
    schedule.set_kind(ScheduleConfig::ONE_CYCLE);
    schedule.set_extra_length(100);
  } else {
    schedule.set_kind(ScheduleConfig::LATE_EXPONENTIAL);
    schedule.set_hold_fraction(1 - options.at("lr_decay_step").get<double>() /
                                       static_cast<double>(steps));
    schedule.set_final_factor(options.at("lr_decay_max"));
    schedule.set_warmup(options.at("end_warmup_step"));
    schedule.set_warmup_start(0.001);
    schedule.set_warmup_end(1.001);
  }
  std::vector<double> logs;
  for (const at::Tensor& step : recorded.Get("input.steps").unbind())
    logs.push_back(
        std::log(RateFactor(schedule, {steps, steps}, step.item<int64_t>())));
  recorded.Check("output.log_lr_factor", at::tensor(logs));
}

void ReplayMetrics(ParityCase& recorded) {
  const at::Tensor images = recorded.Get("input.ims");
  recorded.Check("output.ims_padded",
                 PadFrames(images[0].movedim(1, 3)).movedim(3, 1).unsqueeze(0));
  const at::Tensor flows = Unpad(recorded.Get("input.flow_pred_padded"),
                                 images.size(3), images.size(4));
  for (const std::string suffix : {"", "_occ", "_noc"}) {
    std::vector<at::Tensor> distances, outliers;
    for (int64_t pair = 0; pair < flows.size(0); ++pair) {
      const at::Tensor stored = recorded.Get("input.flow" + suffix)[pair];
      const FlowErrors errors(
          flows[pair],
          suffix.empty()
              ? ParseFlow(EncodeFlo(stored))->to(flows.device())
              : at::where(recorded.Get("input.valid" + suffix)[pair] > 0,
                          stored, NAN));
      distances.push_back(errors.distance / errors.pixels);
      outliers.push_back(errors.outliers / errors.pixels);
    }
    for (const auto& [name, values] : {std::pair("epe", at::stack(distances)),
                                       {"f1", at::stack(outliers)}}) {
      recorded.Check(StrCat("output.per_pair.", name, suffix), values);
      recorded.Check(StrCat("output.", name, suffix), values.mean());
    }
  }
  ReplaySchedule(recorded);
}

void ReplayRealPairs(ParityCase& recorded, const Path& root,
                     at::Device device) {
  BrightFlow model(ConfigOf(recorded.config()).model());
  const Path weights =
      root / recorded.config().at("weights_file").get<std::string>();
  ASSERT_OK(LoadWeights(
      ReadCheckpoint(Definition(), weights, Purpose::kUse).value().weights,
      /*strict=*/true, model));
  model.to(device);
  model.eval();
  for (const auto& [name, files] : recorded.config().at("pairs").items()) {
    const auto read = [&](int index, auto parse) {
      return ParseFile(root / files.at(index).get<std::string>(), parse)
          .value();
    };
    const at::Tensor flow =
        Infer(*model.flow, read(0, ParseImage), read(1, ParseImage)).cpu();
    const FlowErrors errors(flow, read(2, ParseFlow));
    recorded.Check(StrCat("output.", name, ".flow"), Thin(flow).unsqueeze(0));
    recorded.Check(StrCat("output.", name, ".epe"),
                   errors.distance / errors.pixels);
    recorded.Check(StrCat("output.", name, ".f1"),
                   errors.outliers / errors.pixels);
  }
}

using ParityTest = kernels::KernelTest;
INSTANTIATE_TEST_SUITE_P(On, ParityTest,
                         testing::Values(TestBackend::kAvx512,
                                         TestBackend::kAvx2, TestBackend::kCuda,
                                         TestBackend::kReference),
                         testing::PrintToStringParamName());

TEST_P(ParityTest, EveryCase) {
  at::globalContext().setAllowTF32CuDNN(false);
  for (const Path& path : FindParityCases("brightflow")) {
    ParityCase recorded(path, device());
    if (recorded.kind() == "train") {
      ReplayTraining(recorded);
    } else if (recorded.kind() == "losses") {
      for (const auto& [variant, options] :
           recorded.config().at("variants").items())
        ReplayLosses(recorded, variant, options);
    } else if (recorded.kind() == "metrics") {
      ReplayMetrics(recorded);
    } else if (recorded.kind() == "real") {
      ReplayRealPairs(recorded, path.parent_path() / "../../data/brightflow",
                      device());
    } else {
      ADD_FAILURE() << path << " is of the unknown kind " << recorded.kind();
    }
  }
}

}  // namespace
}  // namespace quintet::brightflow
