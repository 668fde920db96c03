#include "lib/train/trainer.h"

#include <torch/torch.h>

#include "lib/train/exceptions.h"
#include "lib/train/loop.h"
#include "lib/train/provenance.h"
#include "lib/train/signals.h"

namespace quintet {
namespace {

// Rank 0's part of finding where to start.
absl::Status OpenRun(const TrainingRequest& request,
                     std::unique_ptr<Recorder>& recorder,
                     std::optional<Checkpoint>& newest) {
  Path out = request.out;
  if (out.empty()) {
    ASSIGN_OR_RETURN(out, NewRunPath(request.definition.name));
  }
  ASSIGN_OR_RETURN(
      recorder, Recorder::Open(out, request.definition.name, request.config));
  ASSIGN_OR_RETURN(newest, recorder->NewestCheckpoint());
  return absl::OkStatus();
}

absl::StatusOr<TrainingSetup> SetUpRank(const TrainingRequest& request,
                                        const Runtime& runtime,
                                        Communicator& ranks,
                                        std::optional<Checkpoint> newest) {
  const std::string path =
      ranks.BroadcastText(newest ? newest->path.string() : "");
  if (!newest && !path.empty()) {
    ASSIGN_OR_RETURN(newest, ReadCheckpoint(path, Purpose::kResume));
  }
  return SetUpTraining(request.definition, request.config, runtime, ranks,
                       std::move(newest));
}

}  // namespace

absl::StatusOr<TrainingResult> Train(const TrainingRequest& request) {
  const TrainerConfig& config = TrainerSection(request.config);
  ASSIGN_OR_RETURN(const std::unique_ptr<Runtime> runtime,
                   Runtime::Start(config, request.world));
  Communicator ranks(request.world, runtime->device(),
                     absl::Seconds(config.rank_timeout_seconds()));

  std::unique_ptr<Recorder> recorder;
  std::optional<Checkpoint> newest;
  RETURN_IF_ERROR(ranks.Agree(request.world.rank == 0
                                  ? OpenRun(request, recorder, newest)
                                  : absl::OkStatus()));
  absl::StatusOr<TrainingSetup> setup =
      SetUpRank(request, *runtime, ranks, std::move(newest));
  TrainingResult result = {.out =
                               recorder == nullptr ? Path() : recorder->out()};
  if (absl::Status ready = ranks.Agree(setup.status()); !ready.ok()) {
    recorder.reset();
    if (request.out.empty()) rmdir(result.out.c_str());
    return ready;
  }

  // Until here a signal ends the process at once, and no work is lost.
  CatchStopSignals();
  TrainingLoop loop(config, *runtime, ranks, *setup, recorder.get());
  RETURN_IF_ERROR(ranks.Agree(
      recorder == nullptr
          ? absl::OkStatus()
          : recorder->Begin(*setup, loop.end_step(),
                            DescribeStart(request.command, runtime->device(),
                                          request.world.size))));

  absl::Status status = CatchingExceptions([&] { return loop.Run(); });
  const bool ranks_in_step = status.ok();
  if (recorder != nullptr) status = recorder->End(status, loop.signal());
  // No rank leaves before the last checkpoint is whole: a launcher that sees
  // one end may kill the others.
  if (ranks_in_step) status = ranks.Agree(status);
  RETURN_IF_ERROR(status);
  result.step = setup->position.step;
  result.signal = loop.signal();
  return result;
}

}  // namespace quintet
