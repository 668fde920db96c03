#include "lib/distributed/communicator.h"

#include <ATen/ATen.h>

#include <torch/csrc/distributed/c10d/PrefixStore.hpp>
#include <torch/csrc/distributed/c10d/ProcessGroupGloo.hpp>
#include <torch/csrc/distributed/c10d/TCPStore.hpp>

#include "lib/gpu/gpu.h"

namespace quintet {
namespace {

template <class Body>
void Talk(Body body) try {
  body();
} catch (const std::exception& error) {
  const std::string_view reason = error.what();
  throw std::runtime_error(absl::StrCat(
      "lost contact with another rank, which has died or is stuck: ",
      reason.substr(0, reason.find('\n'))));
}

}  // namespace

struct Communicator::Backends {
  c10::intrusive_ptr<c10d::Store> store;
  c10::intrusive_ptr<c10d::Backend> host;
  c10::intrusive_ptr<c10d::Backend> device;
  std::vector<c10::intrusive_ptr<c10d::Work>> sums;
};

Communicator::Communicator() = default;

Communicator::Communicator(const World& world, at::Device device,
                           absl::Duration timeout)
    : world_(world) {
  if (!world.launched) return;
  const std::chrono::milliseconds limit = absl::ToChronoMilliseconds(timeout);
  c10d::TCPStoreOptions store = {.port = static_cast<uint16_t>(world.port),
                                 .isServer = world.serves_store,
                                 .waitWorkers = false,
                                 .timeout = limit};
  if (world.serves_store && world.store_socket >= 0)
    store.masterListenFd = world.store_socket;
  backends_ = std::make_unique<Backends>();
  backends_->store = c10::make_intrusive<c10d::TCPStore>(world.host, store);
  const auto keys = [&](std::string_view backend) {
    return c10::make_intrusive<c10d::PrefixStore>(
        absl::StrCat("quintet/", world.attempt, "/", backend),
        backends_->store);
  };

  using Gloo = c10d::ProcessGroupGloo;
  const auto options = world.loopback_only
                           ? Gloo::Options::create(limit)
                           : Gloo::Options::create_default(limit);
  if (world.loopback_only)
    options->devices.push_back(Gloo::createDeviceForHostname(world.host));
  Talk([&] {
    backends_->host = c10::make_intrusive<Gloo>(keys("gloo"), world.rank,
                                                world.size, options);
  });
  backends_->device =
      device.is_cuda()
          ? gpu::NewNcclBackend(keys("nccl"), world.rank, world.size, limit)
          : backends_->host;
}

Communicator::~Communicator() {
  if (backends_ == nullptr || backends_->device == backends_->host) return;
  // Unlike shutdown(), this does not wait for a rank that may be dead.
  backends_->device->abort();
}

void Communicator::Sum(std::vector<double>& values) {
  if (backends_ == nullptr) return;
  std::vector<at::Tensor> tensors = {
      at::from_blob(values.data(), {std::ssize(values)}, at::kDouble)};
  Talk([&] { backends_->host->allreduce(tensors)->wait(); });
}

void Communicator::BroadcastTensor(const at::Tensor& tensor) {
  if (backends_ == nullptr || tensor.numel() == 0) return;
  std::vector<at::Tensor> tensors = {tensor.contiguous()};
  Talk([&] {
    (tensor.is_cpu() ? backends_->host : backends_->device)
        ->broadcast(tensors)
        ->wait();
  });
  tensor.copy_(tensors[0]);
}

std::string Communicator::BroadcastText(std::string text) {
  const at::Tensor size = at::tensor(std::ssize(text));
  BroadcastTensor(size);
  text.resize(size.item<int64_t>());
  BroadcastTensor(at::from_blob(text.data(), {std::ssize(text)}, at::kByte));
  return text;
}

absl::Status Communicator::Agree(const absl::Status& status) {
  std::vector<double> codes(world_.size);
  codes[world_.rank] = status.raw_code();
  Sum(codes);
  const auto first =
      std::ranges::find_if(codes, [](double code) { return code != 0; });
  if (first == codes.end() || first - codes.begin() == world_.rank)
    return status;
  return {static_cast<absl::StatusCode>(static_cast<int>(*first)), ""};
}

void Communicator::StartSum(const at::Tensor& tensor) {
  if (backends_ == nullptr) return;
  std::vector<at::Tensor> tensors = {tensor};
  Talk([&] {
    backends_->sums.push_back(backends_->device->allreduce(tensors));
  });
}

void Communicator::FinishSums() {
  if (backends_ == nullptr) return;
  for (const auto& sum : std::exchange(backends_->sums, {}))
    Talk([&] { sum->wait(); });
}

}  // namespace quintet
