// Replays what the original computed. docs/parity.md describes the cases.

#include <torch/torch.h>

#include "experiments/mime/data/room_file.h"
#include "experiments/mime/metrics.h"
#include "experiments/mime/model/sampler.h"
#include "google/protobuf/util/json_util.h"
#include "kernels/logistic_mixture/op.h"
#include "kernels/testing/harness.h"
#include "lib/testing/parity_case.h"

namespace quintet::mime {
namespace {

using absl::StrCat;
using kernels::TestBackend;
using nlohmann::json;

constexpr std::array<const char*, 3> kBoxParts = {"translations", "sizes",
                                                  "angles"};

// An option that the config lacks fails here.
ModelConfig ModelOf(const json& config) {
  json model = config.at("network");
  const auto take = [&](const char* key) {
    const json value = model.value(key, json());
    model.erase(key);
    return value;
  };
  const json type = take("type");
  model["anchor_flag"] = type != "autoregressive_transformer";
  EXPECT_TRUE(type == "autoregressive_transformer" ||
              type == "autoregressive_transformer_human_anchor_one_hot");
  EXPECT_EQ(take("hidden2output_layer"), "autoregressive_mlc");
  EXPECT_EQ(take("bbox_output"), "autoregressive_mlc");
  EXPECT_EQ(take("hidden_dims"), model.at("n_heads").get<int>() *
                                     model.at("value_dimensions").get<int>());
  take("use_room_mask_as_features");  // The original never reads it.
  if (!model.at("n_mixtures").is_array())
    model["n_mixtures"] = json::array({model["n_mixtures"]});
  model.emplace("contact_as_query", false);
  model["n_classes"] = config.at("n_classes");
  model["dropout"] = 0;
  json& encoder = model["feature_extractor"] = config.at("feature_extractor");
  encoder["name"] = absl::AsciiStrToUpper(encoder["name"].get<std::string>());
  ModelConfig typed;
  EXPECT_EQ(google::protobuf::util::JsonStringToMessage(model.dump(), &typed),
            absl::OkStatus());
  return typed;
}

Statistics StatisticsOf(json config) {
  config["class_labels"] =
      std::vector<std::string>(config.at("n_classes").get<int>() - 2);
  for (const char* symbol : {"start", "end"})
    config["class_labels"].push_back(symbol);
  return Statistics::Parse(config.dump()).value();
}

at::Tensor JoinedBoxes(const ParityCase& recorded, const std::string& prefix,
                       const std::string& suffix = "") {
  std::vector<at::Tensor> parts;
  for (const char* part : kBoxParts)
    parts.push_back(recorded.Get(StrCat(prefix, part, suffix)));
  return at::cat(parts, -1);
}

void CheckBoxes(ParityCase& recorded, const std::string& prefix,
                const at::Tensor& boxes, const std::string& suffix = "") {
  for (int part = 0; part < 3; ++part)
    recorded.Check(StrCat(prefix, kBoxParts[part], suffix),
                   boxes.split(3, -1)[part]);
}

std::vector<Box> BoxesOf(const at::Tensor& rows) {
  const at::Tensor dense = rows.cpu().contiguous();
  std::vector<Box> boxes(dense.size(0));
  if (!boxes.empty())
    std::memcpy(boxes.data(), dense.data_ptr(), dense.nbytes());
  return boxes;
}

void ReplayTraining(ParityCase& recorded, at::Device device) {
  const auto network = std::make_shared<Network>(ModelOf(recorded.config()));
  recorded.LoadWeights(*network);
  const at::Tensor lengths = recorded.Get("input.lengths").to(at::kLong);
  std::vector<Sequence> sequences;
  for (const at::Tensor& length : lengths.unbind())
    sequences.emplace_back(length.item<int64_t>());
  TensorMap batch = PackSequences(sequences, LabelCount(network->config()));
  for (auto& [name, tensor] : batch) tensor = tensor.to(device);

  const at::Tensor boxes = JoinedBoxes(recorded, "input.").requires_grad_();
  const at::Tensor valid =
      at::arange(boxes.size(1), lengths.options()) < lengths.unsqueeze(1);
  batch["boxes"] = boxes.index({valid});
  batch["labels"] = recorded.Get("input.class_labels").index({valid});
  if (network->config().anchor_flag())
    batch["anchors"] = recorded.Get("input.human_anchor_flag").index({valid});
  batch["masks"] = recorded.Get("input.room_layout").requires_grad_();
  batch["target_labels"] = recorded.Get("input.class_labels_tr").squeeze(1);
  batch["target_boxes"] = JoinedBoxes(recorded, "input.", "_tr").squeeze(1);
  const Noise noise(at::zeros_like(lengths));
  const Network::Prediction result = network->Predict(batch, &noise);

  recorded.Check("output.stem_mean", result.floor.stem.mean({2, 3}));
  recorded.Check("output.layer4", result.floor.map);
  recorded.Check("output.room_features", result.floor.vector);
  recorded.Check("output.tokens", result.context.tokens);
  recorded.Check("output.query_layer0", result.context.output.first_query);
  recorded.Check("output.query", result.context.output.query);
  recorded.Check("output.class_logits", result.logits);
  for (int field = 0; field < kBoxFields; ++field) {
    recorded.Check(
        StrCat("output.mixture.", kBoxParts[field / 3],
               field == kYaw ? "" : std::string{'_', "xyz"[field % 3]}),
        result.mixtures[field]);
  }
  int64_t row = 0;
  for (const char* term : {"label", "translation", "size", "angle"}) {
    recorded.Check(StrCat("output.nll.", term), result.losses[row]);
    recorded.Check(StrCat("output.loss.", term), result.losses[row++].mean());
  }
  const at::Tensor loss = result.losses.mean(1).sum();
  recorded.Check("output.loss", loss);
  for (const std::string name : {"bn1.running_mean", "bn1.running_var"}) {
    if (!recorded.Has("output." + name)) continue;
    recorded.Check(
        "output." + name,
        network->floor_encoder().named_buffers()["_feature_extractor." + name]);
  }
  loss.backward();
  recorded.CheckGradients(*network);
  recorded.Check("grad.input.room_layout", batch["masks"].grad());
  CheckBoxes(recorded, "grad.input.", boxes.grad());
}

void ReplayMixture(ParityCase& recorded) {
  const at::Tensor mixture = recorded.Get("input.mixture").requires_grad_();
  const at::Tensor losses = kernels::LogisticMixtureLoss(
      {mixture.squeeze(1)}, recorded.Get("input.target").squeeze(1),
      {recorded.config().at("num_classes"),
       recorded.config().at("log_scale_min")});
  recorded.Check("output.nll", losses.t());
  recorded.Check("output.loss", losses.mean());
  losses.mean().backward();
  recorded.Check("grad.input.mixture", mixture.grad());
}

void ReplayGeneration(ParityCase& recorded) {
  const json& config = recorded.config();
  EXPECT_EQ(config.at("input_all_humans"),
            "RandomFreeNonOccupiedContactPEOnlyOne");
  const auto network = std::make_shared<Network>(ModelOf(config));
  recorded.LoadWeights(*network);
  network->eval();
  const at::NoGradGuard no_gradients;
  const Statistics statistics = StatisticsOf(config);
  Room room;
  const at::Tensor labels = recorded.Get("input.humans.class_labels")[0];
  for (const Box& box : BoxesOf(JoinedBoxes(recorded, "input.humans.")[0])) {
    const int label = labels[std::ssize(room.humans)].argmax().item<int>();
    room.humans.push_back(
        {label - statistics.ContactLabel(0), statistics.Unscale(box)});
  }
  SamplingConfig sampling;
  sampling.set_protocol(SamplingConfig::RELEASED);
  sampling.set_max_steps(config.at("max_boxes").get<int>() *
                         (room.humans.empty() ? 2 : 1));
  const Job job = {&room};
  LayoutSampler sampler(*network, statistics, sampling, {&job, 1},
                        network->floor_encoder()
                            .Encode(recorded.Get("input.room_layout"))
                            .vector);

  std::map<std::string, std::vector<at::Tensor>> steps;
  const LayoutSampler::State& state = sampler.state(0);
  for (int64_t step = 0; state.steps_left > 0; ++step) {
    steps["objects_seen"].push_back(at::tensor(std::ssize(state.layout)));
    steps["humans_seen"].push_back(at::tensor(std::ssize(state.waiting)));
    const LayoutSampler::Draws draws =
        sampler.Step({0}, recorded.Get("noise.uniform").narrow(0, step, 1));
    steps["query"].push_back(draws.queries);
    steps["class_probs"].push_back(draws.probabilities);
    steps["class"].push_back(draws.labels);
    steps["box"].push_back(draws.scaled_boxes);
    steps["overlap"].push_back(at::tensor(draws.overlaps));
  }
  for (const auto& [name, values] : steps)
    recorded.Check("output.step." + name, at::cat(values));
  std::vector<int> classes;
  std::vector<Box> boxes;
  for (const auto& [label, box] : state.layout) {
    classes.push_back(label);
    boxes.push_back(box);
  }
  recorded.Check("output.scene.class", at::tensor(classes));
  CheckBoxes(recorded, "output.scene.", BoxTensor(boxes, false));
}

RoomDataset DatasetOf(const ParityCase& recorded, int64_t room_count) {
  const json& config = recorded.config();
  EXPECT_EQ(config.at("dataset_type"), "cached_threedfront");
  DataConfig data;
  data.set_rotations(false);
  for (const json& augmentation : config.at("augmentations")) {
    EXPECT_EQ(augmentation, "rotations");
    data.set_rotations(true);
  }
  ModelConfig model;
  model.set_n_classes(config.at("n_classes"));
  model.set_contact_as_query(config.at("human_contact"));
  model.set_room_layout_size(
      std::stoi(config.at("room_layout_size").get<std::string>()));
  model.mutable_feature_extractor()->set_input_channels(
      config.at("masktype") == "layout" ? 1 : 2);
  std::vector<Room> rooms;
  for (int64_t index = 0; index < room_count; ++index) {
    NamedTensors arrays;
    for (const std::string& name : RoomArrayNames()) {
      const std::string key = StrCat("input.room", index, ".", name);
      if (recorded.Has(key)) arrays.emplace_back(name, recorded.Get(key).cpu());
    }
    rooms.push_back(
        RoomFromArrays(arrays, {model.n_classes(), model.room_layout_size(),
                                config.at("multimask")})
            .value());
  }
  return {rooms, StatisticsOf(config), data, model, /*training=*/true};
}

void ReplayEncoding(ParityCase& recorded) {
  const at::Tensor indices = recorded.Get("input.indices");
  const RoomDataset data = DatasetOf(recorded, indices.max().item<int>() + 1);
  const bool fused =
      recorded.config().at("encoding_type").get<std::string>().find("_Fuse_") !=
      std::string::npos;
  std::vector<int64_t> rooms;
  std::vector<Choices> choices;
  for (int64_t i = 0; i < indices.numel(); ++i) {
    const auto noise = [&](const char* name) {
      return recorded.Get(StrCat("noise.", name))[i].cpu();
    };
    rooms.push_back(indices[i].item<int64_t>());
    const at::Tensor order = noise("permutation");
    choices.push_back(
        {.angle = noise("rotation").item<double>(),
         .walk = noise("mask").item<int>(),
         .order = {order.data_ptr<int64_t>(),
                   order.data_ptr<int64_t>() + order.ge(0).sum().item<int>()},
         .with_humans = fused && noise("branch").item<double>() <= 0.6,
         .pick = noise("pick").item<int64_t>()});
  }
  const TensorMap batch = data.Encode(rooms, choices).tensors;
  const at::Tensor lengths = batch.at("offsets").diff() - 2;
  const auto padded = [&](const char* name) {
    return at::pad_sequence(batch.at(name).split_with_sizes(
                                {lengths.data_ptr<int64_t>(), rooms.size()}),
                            /*batch_first=*/true);
  };
  recorded.Check("output.lengths", lengths);
  recorded.Check("output.room_layout", batch.at("masks"));
  recorded.Check("output.class_labels", padded("labels"));
  if (fused) recorded.Check("output.human_anchor_flag", padded("anchors"));
  CheckBoxes(recorded, "output.", padded("boxes"));
  recorded.Check("output.class_labels_tr",
                 batch.at("target_labels").unsqueeze(1));
  CheckBoxes(recorded, "output.", batch.at("target_boxes").unsqueeze(1), "_tr");
  for (Choices& choice : choices) choice.angle = 0;
  recorded.Check("output.resized",
                 data.Encode(rooms, choices).tensors.at("masks"));
}

void ReplayMetrics(ParityCase& recorded) {
  const json& options = recorded.config();
  MimeConfig config;
  config.mutable_model()->set_room_side(options.at("room_side"));
  const float reach = config.model().room_side();
  const int classes = options.at("n_classes");
  Statistics statistics = {std::vector<std::string>(classes)};
  statistics.types[options.at("ceiling_lamp_class")] = "ceiling_lamp";
  // These humans are not clipped.
  statistics.least.fill(-100);
  statistics.most.fill(100);
  const Scorer true_yaw(config, statistics);
  config.mutable_sampling()->set_protocol(SamplingConfig::RELEASED);
  const Scorer released(config, statistics);

  std::map<std::string, Tally> totals;
  std::vector<double> real(classes), generated(classes);
  const at::Tensor masks = 1 - recorded.Get("input.room_layout").cpu();
  for (int64_t index = 0; index < masks.size(0); ++index) {
    const std::string in = StrCat("input.scene", index, ".");
    const std::string out = StrCat("output.scene", index, ".");
    Room room;
    Grid<float> walked(static_cast<int>(masks.size(2)));
    std::copy_n(masks[index][1].data_ptr<float>(), walked.pixels.size(),
                walked.pixels.begin());
    const std::vector<Box> humans = BoxesOf(recorded.Get(in + "humans"));
    for (const Box& box : humans) room.humans.push_back({0, box});
    Layout layout;
    for (const Box& box : BoxesOf(recorded.Get(in + "boxes"))) {
      layout.push_back(
          {recorded.Get(in + "class")[std::ssize(layout)].item<int>(), box});
      ++generated[layout.back().label];
    }
    const std::vector<Box> obstacles = released.Obstacles(layout);
    std::vector<double> collisions;
    for (const Box& box : obstacles)
      collisions.push_back(Collision(walked, reach, box));
    recorded.Check(out + "collision", at::tensor(collisions));
    for (const std::string suffix : {"", "_true_yaw"}) {
      const at::Tensor shares =
          ContactShares(humans, obstacles, suffix.empty());
      recorded.Check(StrCat(out, "iou2d", suffix), shares[0]);
      recorded.Check(StrCat(out, "iou3d", suffix), shares[1]);
      totals[suffix] +=
          (suffix.empty() ? released : true_yaw).Score(room, walked, layout);
    }
  }
  const auto check = [&](const std::string& name, double value) {
    recorded.Check("output." + name, at::scalar_tensor(value, at::kDouble));
  };
  for (const auto& [suffix, total] : totals) {
    const Metrics listed = total.Means();
    const std::map<std::string, double> means(listed.begin(), listed.end());
    check("iou2d" + suffix, means.at("contact_iou_2d"));
    check("iou3d" + suffix, means.at("contact_iou_3d"));
    check("interpenetration", means.at("interpenetration"));
    check("collision_mean", total.collision / total.layouts);
  }
  for (const at::Tensor& label : recorded.Get("input.real_class").unbind())
    ++real[label.item<int>()];
  check("category_kl", CategoryKl(real, generated));
}

using ParityTest = kernels::KernelTest;
INSTANTIATE_TEST_SUITE_P(On, ParityTest,
                         testing::Values(TestBackend::kAvx512,
                                         TestBackend::kAvx2,
                                         TestBackend::kStandIn,
                                         TestBackend::kCuda,
                                         TestBackend::kReference),
                         testing::PrintToStringParamName());

TEST_P(ParityTest, EveryCase) {
  for (const Path& path : FindParityCases("mime")) {
    ParityCase recorded(path, device());
    if (recorded.kind() == "train") {
      ReplayTraining(recorded, device());
    } else if (recorded.kind() == "mixture_loss") {
      ReplayMixture(recorded);
    } else if (recorded.kind() == "generate") {
      ReplayGeneration(recorded);
    } else if (recorded.kind() == "encode") {
      ReplayEncoding(recorded);
    } else if (recorded.kind() == "metrics") {
      ReplayMetrics(recorded);
    } else {
      ADD_FAILURE() << path << " is of the unknown kind " << recorded.kind();
    }
  }
}

}  // namespace
}  // namespace quintet::mime
