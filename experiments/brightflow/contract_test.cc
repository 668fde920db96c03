#include "lib/testing/trainer_contract.h"

namespace quintet {

Subject ContractSubject() {
  return {.train = {"experiments/brightflow/train", "data.generated_clips=4",
                    "augment.crop_height=32", "augment.crop_width=32",
                    "augment.eraser_chance=0.5", "model.kind=SMALL_RAFT",
                    "model.iterations=1", "trainer.optimizer.lr=0.0002",
                    "model.dropout=0.1", "model.corrector=NONE",
                    "loss.selfsup_weight=0.3", "loss.selfsup_margin=4",
                    "loss.selfsup_start=75", "loss.selfsup_full=78",
                    "trainer.log.pictures_every=0", "trainer.log.report=false"},
          // Adam would magnify the rounding in gradients that a norm cancels.
          .without_batch_statistics = {"trainer.optimizer.kind=SGD",
                                       "trainer.optimizer.lr=0.0001"},
          .shares = {"f1"},
          // As in its parity cases.
          .grad_norm_tolerance = 5e-3};
}

}  // namespace quintet
