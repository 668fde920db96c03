#include "lib/testing/trainer_contract.h"

namespace quintet {

Subject ContractSubject() {
  return {.train = {"lib/testing/toy/train", "model.unused=200000"},
          .without_batch_statistics = {"model.batch_norm=false"}};
}

}  // namespace quintet
