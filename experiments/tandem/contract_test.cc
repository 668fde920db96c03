#include "lib/testing/trainer_contract.h"

namespace quintet {

Subject ContractSubject() {
  return {
      .train = {"experiments/tandem/train", "data.generated_rooms=2",
                "data.width=32", "data.height=30", "data.views=2",
                "trainer.log.pictures_every=0", "trainer.log.report=false",
                "model.depth_num=[8,4,4]", "model.feature_net_base_channels=2",
                "model.cost_volume_base_channels=[2,2,2]",
                "augment.view_jitter=0.05", "augment.blur_size=3"},
      // Adam would magnify the rounding in gradients that are all but 0.
      .without_batch_statistics = {"trainer.freeze=*.running_mean",
                                   "trainer.optimizer.kind=SGD",
                                   "trainer.optimizer.lr=0.05"},
      .shares = {".a1", ".a2", ".a3", ".d1", ".d2", ".d3"}};
}

}  // namespace quintet
