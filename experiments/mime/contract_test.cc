#include "lib/testing/trainer_contract.h"

namespace quintet {

Subject ContractSubject() {
  return {
      .train = {"experiments/mime/train", "data.generated_rooms=32",
                "data.rotations=true", "data.jitter=true",
                "trainer.log.pictures_every=0", "eval.during_training=false",
                "trainer.validation.best_metric=loss",
                "model.feature_extractor.width=2",
                "model.feature_extractor.freeze_bn=false",
                "model.room_layout_size=40", "model.n_layers=2",
                "model.n_heads=2", "model.query_dimensions=4",
                "model.value_dimensions=4", "model.feed_forward_dimensions=16",
                "model.dropout=0.1"},
      .without_batch_statistics = {"model.feature_extractor.freeze_bn=true"}};
}

}  // namespace quintet
