#include "experiments/tandem/experiment.h"
#include "lib/cli/mains.h"

int main(int argc, char** argv) {
  return quintet::PredictMain(argc, argv, quintet::tandem::Definition());
}
