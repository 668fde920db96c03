#include "lib/testing/trainer_contract.h"

namespace quintet {

Subject ContractSubject() {
  return {.train = {"experiments/setvae/train", "data.digits=[1]",
                    "trainer.overfit_samples=30",
                    "trainer.log.pictures_every=0", "model.hidden_dim=16",
                    "model.z_scales=[2,3]", "model.dropout_p=0.1",
                    "model.train_gmm=true", "model.d_net=ELEM_MLP",
                    "model.enc_in_layers=1", "model.use_bn=true",
                    "model.i_net=SET_TRANSFORMER", "model.i_net_layers=1"},
          .without_batch_statistics = {"model.use_bn=false"}};
}

}  // namespace quintet
