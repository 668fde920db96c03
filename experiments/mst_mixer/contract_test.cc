#include "lib/testing/trainer_contract.h"

namespace quintet {

Subject ContractSubject() {
  return {.train = {"experiments/mst_mixer/train", "trainer.overfit_samples=30",
                    "trainer.log.pictures_every=0",
                    "eval.during_training=false", "data.vis_feat_length=10",
                    "data.caption_drop_rate=0.3", "model.d_model=16",
                    "model.decoder_layers=1", "model.num_global_fc_layers=2"},
          .without_batch_statistics = {"data.sizes_follow_batch=false",
                                       "model.use_global_fc_bn=false"}};
}

}  // namespace quintet
