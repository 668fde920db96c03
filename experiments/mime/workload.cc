#include "experiments/mime/workload.h"

#include <torch/torch.h>

#include <numbers>

#include "experiments/mime/experiment.h"
#include "experiments/mime/model/sampler.h"

namespace quintet::mime {
namespace {

using google::protobuf::DownCastMessage;

// These are also in benchmarks/originals/mime.py.
constexpr int kLongestSequence = 8;
constexpr int kGeneratedRooms = 100;
constexpr int kHumans = 3;
constexpr int kSamplingSteps = 10;

Box RandomScaledBox() {
  const at::Tensor values = 2 * at::rand({kBoxFields}) - 1;
  Box box;
  std::copy_n(values.data_ptr<float>(), kBoxFields, box.begin());
  return box;
}

Mask RandomMask(int side) {
  Mask mask(side);
  const at::Tensor values = at::randint(2, {side, side}, at::kByte) * 255;
  std::copy_n(values.data_ptr<uint8_t>(), values.numel(), mask.pixels.begin());
  return mask;
}

// Sequences of about 3.5 boxes, as in real bedrooms.
class RandomSequences : public Dataset {
 public:
  explicit RandomSequences(const MimeConfig& config) : model_(config.model()) {
    const int64_t count = config.trainer().batch_size();
    const int side = model_.room_layout_size();
    masks_ = at::randint(
        2, {count, model_.feature_extractor().input_channels(), side, side},
        at::kFloat);
    const at::Tensor lengths = at::poisson(at::full({count}, 3.5));
    for (int index = 0; index < count; ++index) {
      Sequence& sequence = sequences_.emplace_back(
          index == 0 ? kLongestSequence
                     : std::min(lengths[index].item<int>(), kLongestSequence));
      for (Token& token : sequence)
        token = {index % (model_.n_classes() - 2), RandomScaledBox()};
    }
    labels_ =
        at::one_hot(at::randint(model_.n_classes() - 2, {count}, at::kLong),
                    LabelCount(model_))
            .to(at::kFloat);
    boxes_ = 2 * at::rand({count, kBoxFields}) - 1;
  }

  std::string SampleId(int64_t index) const override {
    return std::to_string(index);
  }
  uint64_t Fingerprint() const override { return 0; }

  absl::StatusOr<Batch> Load(
      std::span<const SampleDraw> samples) const override {
    std::vector<int64_t> indices;
    std::vector<Sequence> sequences;
    for (const SampleDraw& draw : samples) {
      indices.push_back(draw.index);
      sequences.push_back(sequences_[draw.index]);
    }
    Batch batch = {PackSequences(sequences, LabelCount(model_))};
    // A loader thread must not start a team of its own, as index_select would.
    const auto gather = [&](const at::Tensor& all) {
      std::vector<int64_t> shape = all.sizes().vec();
      shape[0] = std::ssize(indices);
      at::Tensor rows = at::empty(shape);
      float* out = rows.data_ptr<float>();
      for (const int64_t index : indices) {
        out = std::copy_n(all.data_ptr<float>() + index * all.stride(0),
                          all.stride(0), out);
      }
      return rows;
    };
    batch.tensors.insert({{"masks", gather(masks_)},
                          {"target_labels", gather(labels_)},
                          {"target_boxes", gather(boxes_)}});
    return batch;
  }

 private:
  int64_t Count() const override { return std::ssize(sequences_); }

  ModelConfig model_;
  std::vector<Sequence> sequences_;
  at::Tensor masks_, labels_, boxes_;
};

void Shrink(Config& config) {
  DownCastMessage<MimeConfig>(config).mutable_trainer()->set_batch_size(32);
}

std::unique_ptr<Dataset> RandomData(const Config& config) {
  return std::make_unique<RandomSequences>(DownCastMessage<MimeConfig>(config));
}

// Different rooms, each for the same number of steps: random weights would end
// them at random, so the end symbol is ruled out.
void Generate(Experiment& experiment, const Config& untyped,
              const Dataset& /*data*/) {
  const ModelConfig& model = DownCastMessage<MimeConfig>(untyped).model();
  const auto& network = dynamic_cast<const Network&>(experiment.model());
  const Statistics statistics = {
      std::vector<std::string>(model.n_classes() - 2),
      {-2.8, 0, -2.8, 0.04, 0.02, 0.02, -std::numbers::pi},
      {2.8, 3.6, 2.8, 2.9, 1.8, 1.7, std::numbers::pi}};
  network.heads()
      .named_parameters()["class_layer.bias"][statistics.end_label()]
      .fill_(-100);
  std::vector<Room> rooms(kGeneratedRooms);
  std::vector<Job> jobs;
  for (Room& room : rooms) {
    room.floor = RandomMask(model.room_layout_size());
    room.unwalked = {RandomMask(model.room_layout_size())};
    for (int kind = 0; kind < kHumans; ++kind)
      room.humans.push_back({kind, statistics.Unscale(RandomScaledBox())});
    jobs.push_back({&room, 0, jobs.size()});
  }
  SamplingConfig sampling;
  sampling.set_max_steps(kSamplingSteps);
  Furnish(network, statistics, sampling, jobs);
}

}  // namespace

Workload BenchmarkWorkload() {
  return {&Definition(), {"bedrooms"}, &Shrink, &RandomData, &Generate};
}

}  // namespace quintet::mime
