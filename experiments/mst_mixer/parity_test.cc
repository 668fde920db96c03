// Replays the original's training and generation.

#include "experiments/mst_mixer/parity_test.h"

#include "absl/strings/ascii.h"
#include "data/testing/status_and_files.h"
#include "experiments/mst_mixer/answering.h"
#include "experiments/mst_mixer/experiment.h"
#include "kernels/testing/harness.h"
#include "lib/cli/recipes.h"
#include "lib/config/text.h"
#include "lib/train/step.h"

namespace quintet::mst_mixer {
namespace {

using absl::StrCat;
using nlohmann::json;

// Every option must be a field, or have the one value that BART gives it.
void ApplyOptions(const json& options, MstMixerConfig& config) {
  const json fixed = {{"activation_function", "gelu"},
                      {"scale_embedding", false},
                      {"bos_token_id", kStartToken},
                      {"pad_token_id", kPadToken},
                      {"eos_token_id", kEndToken},
                      {"decoder_start_token_id", kEndToken},
                      {"min_lr", 0}};
  const std::map<std::string, std::vector<std::string>> renamed = {
      {"gnn_K", {"model.gnn_k"}},
      {"learning_rate_bart",
       {"trainer.optimizer.groups[0].lr", "trainer.optimizer.groups[1].lr",
        "trainer.optimizer.groups[2].lr", "trainer.optimizer.groups[3].lr"}},
      {"learning_rate_other", {"trainer.optimizer.lr"}},
      {"clip_grad_value", {"trainer.optimizer.clip_value"}},
      {"warmup_steps", {"trainer.schedule.warmup"}},
      {"train_steps", {"trainer.steps"}},
      {"steps_run", {"trainer.max_steps"}},
      {"num_modalities", {}}};  // It follows from the task.
  for (const auto& [name, value] : options.items()) {
    if (fixed.contains(name)) {
      EXPECT_EQ(value, fixed[name]) << name;
      continue;
    }
    std::vector<std::string> fields = {"model." + name};
    for (const char* section : {"data", "loss", "generate"}) {
      if (Section(config, section)->GetDescriptor()->FindFieldByName(name))
        fields = {StrCat(section, ".", name)};
    }
    const std::string text =
        value.is_string() ? absl::AsciiStrToUpper(value.get<std::string>())
                          : value.dump();
    for (const std::string& field :
         renamed.contains(name) ? renamed.at(name) : fields)
      EXPECT_EQ(ApplyOverride(StrCat(field, "=", text), config),
                absl::OkStatus());
  }
}

MstMixerConfig ConfigOf(const ParityCase& test) {
  auto config = google::protobuf::DownCastMessage<MstMixerConfig>(
      *LoadRecipe(Definition(), "avsd_dstc7").value());
  config.mutable_trainer()->mutable_schedule()->clear_warmup_fraction();
  ApplyOptions(test.config(), config);
  return config;
}

// Draws that choose the recorded nodes.
class RecordedNoise : public Noise {
 public:
  RecordedNoise(const ParityCase& test, const std::string& prefix,
                const Batch& batch, const ModelConfig& model)
      : Noise(batch.tensors.at("keys")) {
    const at::Tensor counts = batch.tensors.at("modalities")[kCandidateCount];
    std::vector<at::Tensor> draws;
    for (const std::string& name : ModalityNames(model)) {
      const at::Tensor nodes = test.Get(StrCat(prefix, "nodes.", name));
      draws.push_back(at::constant_pad_nd(
          (nodes + 0.5) / counts[std::ssize(draws)].unsqueeze(1),
          {0, model.top_k() - nodes.size(1)}));
    }
    draws_ = at::cat(draws, 1);
  }

  at::Tensor Rows(std::string_view name, Distribution /*distribution*/,
                  const PackedSets& /*sets*/, int64_t /*width*/) override {
    EXPECT_EQ(name, "nodes");
    return draws_;
  }

 private:
  at::Tensor draws_;
};

Tokens Unpadded(const at::Tensor& row, int64_t filler) {
  const at::Tensor kept = row.masked_select(row != filler).cpu();
  return {kept.data_ptr<int64_t>(), kept.data_ptr<int64_t>() + kept.numel()};
}

std::string FeatureName(const ModelConfig& model, const Stream& stream) {
  return "input." + stream.name +
         (model.task() == ModelConfig::NEXTQA ? "_feats" : "");
}

Batch BatchOf(const ParityCase& test, const MstMixer& model) {
  const ModelConfig& config = model.config();
  const std::vector<std::string> names = ModalityNames(config);
  const at::Tensor ids = at::cat(
      {test.Get("input.video_place_holder_ids"), test.Get("input.input_ids")},
      1);
  std::vector<Example> examples(ids.size(0));
  for (int64_t i = 0; Example& example : examples) {
    example.sequence.tokens = Unpadded(ids[i], kPadToken);
    example.answer = Unpadded(test.Get("input.lm_labels")[i], -100);
    example.answer.pop_back();
    for (const Stream& stream : StreamsOf(config))
      example.streams.push_back(test.Get(FeatureName(config, stream))[i].cpu());
    for (size_t m = 0; m < names.size(); ++m) {
      const bool is_stream = m < example.streams.size();
      const std::string name = "input." + names[m];
      const Tokens span = Unpadded(is_stream ? test.Get(name + "_interval")
                                             : test.Get(name + "_intervals")[i],
                                   -1);
      const at::Tensor state =
          is_stream
              ? test.Get("input.vis_state_vector_idx")[static_cast<int64_t>(m)]
              : test.Get(name + "_state_vector_idx")[i];
      example.sequence.modalities.push_back(
          {state.item<int64_t>(), span[0] + 1, span[1] - span[0] - 1});
    }
    ++i;
  }
  Batch batch = PackBatch(examples, config.top_k(), /*equal_nodes=*/true);
  batch.samples.resize(examples.size());
  batch.tensors["keys"] = at::arange(batch.size());
  return ForModel(batch, model);
}

void CheckMixers(ParityCase& test, const MstMixer::Encoded& encoded,
                 const Batch& batch, const ModelConfig& config) {
  const at::Tensor fields = batch.tensors.at("modalities");
  const Mixed& last = encoded.mixed.rbegin()->second;
  std::vector<at::Tensor> slots;
  for (const std::string& name : ModalityNames(config)) {
    const int64_t m = std::ssize(slots);
    const auto count = fields[kNodeCount][m][0].item<int64_t>();
    slots.push_back(m * config.top_k() + at::arange(count, fields.options()));
    for (const auto& [depth, mixed] : encoded.mixed) {
      const std::string nodes = StrCat("output.nodes.", depth, ".", name);
      if (depth == 0 && !test.Has(nodes)) continue;
      CheckExactly(test, nodes,
                   mixed.nodes[m].narrow(1, 0, count) -
                       fields[kFirstCandidate][m].unsqueeze(1));
    }
    for (const auto& [net, graphs] :
         {std::pair("Q", last.local_q), {"P", last.local_p}}) {
      if (!config.use_elbo_local()) break;
      test.Check(StrCat("output.", net, "A_local.", name),
                 graphs.narrow(0, m * batch.size(), batch.size())
                     .narrow(1, 0, count)
                     .narrow(2, 0, count));
    }
  }
  const at::Tensor used = at::cat(slots);
  for (const auto& [net, graphs] :
       {std::pair("Q", last.global_q), {"P", last.global_p}}) {
    if (!config.use_elbo_global()) break;
    test.Check(StrCat("output.", net, "A_global"),
               graphs.index_select(1, used).index_select(2, used));
  }
  for (const auto& [depth, mixed] : encoded.mixed)
    test.Check(StrCat("output.mixed.", depth), Padded(mixed.x, SetsOf(batch)));
  test.Check("output.state_vectors", last.states.transpose(0, 1));
}

// The trainer's own step, on the recorded batch and nodes.
void ReplaySteps(ParityCase& test, const MstMixerConfig& config,
                 at::Device device) {
  struct Recorded : Experiment {
    torch::nn::Module& model() override { return real->model(); }
    absl::StatusOr<std::unique_ptr<Dataset>> OpenTrainingData() override {
      return nullptr;
    }
    absl::StatusOr<std::unique_ptr<Dataset>> OpenEvaluationData(
        const std::string& /*split*/) override {
      return nullptr;
    }
    std::vector<Term> Terms(const Progress& progress) const override {
      return real->Terms(progress);
    }
    at::Tensor Forward(const Batch& batch, Noise& /*noise*/,
                       const Progress& progress) override {
      return real->Forward(batch, *noise, progress);
    }
    absl::Status Predict(const Path& /*input*/, const Path& /*out*/) override {
      return absl::OkStatus();
    }

    std::unique_ptr<Experiment> real;
    std::unique_ptr<Noise> noise;
  } experiment;
  experiment.real = Definition().create(config, {}).value();
  auto& model = dynamic_cast<MstMixer&>(experiment.model());
  test.LoadWeights(model);
  Batch batch = BatchOf(test, model);
  experiment.noise =
      std::make_unique<RecordedNoise>(test, "noise.", batch, config.model());
  for (auto& [name, tensor] : batch.tensors) tensor = tensor.cpu();

  const TrainerConfig& trainer = config.trainer();
  const std::vector<std::string> names = test.header().at("grad_names");
  const auto parameters = model.named_parameters();
  std::vector<at::Tensor> moved;
  for (const std::string& name : names) {
    EXPECT_EQ(GroupOf(trainer.optimizer(), name),
              test.header().at("param_groups").at(moved.size()))
        << name;
    moved.push_back(parameters[name].detach().clone());
  }
  const Runtime runtime(trainer, device);
  Communicator alone;
  const auto step = TrainingStep::Create(experiment, runtime, alone, trainer,
                                         {trainer.steps(), trainer.steps()})
                        .value();
  std::vector<double> losses, rates;
  for (Progress progress; progress.step < trainer.max_steps();
       ++progress.step) {
    const auto groups = step->optimizer().Groups(progress.step);
    for (int i = 0; i < 6; ++i) rates.push_back(groups[i].rate);
    const auto samples = static_cast<double>(batch.size());
    losses.push_back(step->Run({batch}, progress, experiment.Terms(progress),
                               {batch.counts["tokens"], samples, samples})
                         .Read()
                         .metrics[0]
                         .second);
  }
  for (size_t i = 0; i < names.size(); ++i) {
    // That bias has no true gradient, so Adam follows its rounding errors.
    moved[i] = (moved[i] - parameters[names[i]].detach()).norm() *
               (names[i].ends_with("k_proj.bias") ? 0 : 1);
  }
  test.Check("output.step_losses", at::tensor(losses));
  test.Check("output.step_lrs", at::tensor(rates).view({-1, 6}));
  test.Check("output.step_moved", at::stack(moved));
}

void ReplayTraining(ParityCase& test, at::Device device) {
  const MstMixerConfig config = ConfigOf(test);
  const std::unique_ptr<Experiment> experiment =
      Definition().create(config, {}).value();
  auto& model = dynamic_cast<MstMixer&>(experiment->model());
  test.LoadWeights(model);
  const Batch batch = BatchOf(test, model);
  const std::vector<Stream> streams = StreamsOf(config.model());
  for (size_t i = 0; i < streams.size(); ++i)
    batch.tensors.at(StrCat("stream", i)).requires_grad_();
  RecordedNoise noise(test, "noise.", batch, config.model());
  const MstMixer::Taught taught = model.Teach(batch, noise);

  test.Check("output.embedded", Padded(taught.encoded.embedded, SetsOf(batch)));
  CheckMixers(test, taught.encoded, batch, config.model());
  test.Check("output.encoder_last_hidden_state",
             Padded(taught.encoded.states, SetsOf(batch)));
  // The loss never forms these.
  test.Check("output.logits",
             Padded(model.Logits(taught.decoded), SetsOf(batch, "answer_")));
  at::Tensor total = at::zeros({}, device);
  for (int64_t i = 0; const Term& term : experiment->Terms({})) {
    const at::Tensor mean =
        taught.losses[i++].sum() / (term.count.empty()
                                        ? static_cast<double>(batch.size())
                                        : batch.counts.at(term.count));
    test.Check("output." + term.name, mean);
    total = total + term.weight * mean;
  }
  test.Check("output.tot_loss", total);
  total.backward();
  test.CheckGradients(model);
  for (size_t i = 0; i < streams.size(); ++i) {
    test.Check("grad." + FeatureName(config.model(), streams[i]),
               batch.tensors.at(StrCat("stream", i))
                   .grad()
                   .unflatten(0, {batch.size(), -1}));
  }
  if (config.trainer().max_steps() > 0) ReplaySteps(test, config, device);
}

void ReplayGeneration(ParityCase& test) {
  const at::NoGradGuard no_gradients;
  const Tokenizer tokenizer = TokenizerOf(test);
  MstMixer model(ConfigOf(test).model());
  test.LoadWeights(model);
  model.eval();
  for (int i = 0; const json& run : test.header().at("runs")) {
    MstMixerConfig config = ConfigOf(test);
    ApplyOptions(run.at("options"), config);
    const auto questions = OpenDialogs(
        test, json::array({run.at("dialog")}), {{StrCat("input.", i, ".")}},
        config.model(), config.data(), tokenizer);
    const Batch batch = ForModel(questions->LoadApart(0, 1, 0).value(), model);
    RecordedNoise noise(test, StrCat("noise.", i, "."), batch, config.model());
    const at::Tensor encoded = model.Encode(batch, noise).states;
    Search search = BeamSearch(model, encoded, SetsOf(batch), config.generate(),
                               Stopping::kAtFullLength)[0];
    EXPECT_EQ(
        BeamSearch(model, encoded, SetsOf(batch), config.generate())[0].answer,
        search.answer);

    const std::string output = StrCat("output.", i++, ".");
    CheckExactly(test, output + "input_ids",
                 batch.tensors.at("tokens").slice(
                     0, batch.tensors.at("feature_rows").numel() + 4));
    test.Check(output + "encoder_last_hidden_state", encoded);
    CheckExactly(test, output + "tokens", at::tensor(search.answer));
    std::ranges::sort(search.finished_scores, std::greater());
    test.Check(output + "finished_scores", at::tensor(search.finished_scores));
    std::vector<at::Tensor> live;
    for (const Tokens& tokens : search.live) live.push_back(at::tensor(tokens));
    CheckExactly(test, output + "last_beam", at::stack(live));
    EXPECT_EQ(json::parse(ResultText(questions->corpus(),
                                     {{tokenizer.Decode(search.answer)}})),
              run.at("result"));
  }
}

using ParityTest = kernels::KernelTest;
INSTANTIATE_TEST_SUITE_P(On, ParityTest,
                         testing::Values(kernels::TestBackend::kAvx512,
                                         kernels::TestBackend::kAvx2,
                                         kernels::TestBackend::kCuda,
                                         kernels::TestBackend::kReference),
                         testing::PrintToStringParamName());

TEST_P(ParityTest, EveryCase) {
  for (const Path& path : FindParityCases("mst_mixer")) {
    SCOPED_TRACE(path.stem().string());
    const std::string kind = json::parse(Bytes(path)).at("kind");
    // These run no kernel, so once is enough.
    if ((kind == "text" || kind == "metrics") &&
        GetParam() != kernels::TestBackend::kReference)
      continue;
    ParityCase test(path, device());
    if (kind == "train") {
      ReplayTraining(test, device());
    } else if (kind == "generate") {
      ReplayGeneration(test);
    } else if (kind == "text") {
      ReplayText(test);
    } else if (kind == "metrics") {
      ReplayMetrics(test);
    } else {
      ADD_FAILURE() << "unknown kind " << kind;
    }
  }
}

}  // namespace
}  // namespace quintet::mst_mixer
