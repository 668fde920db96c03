#include "experiments/brightflow/experiment.h"
#include "lib/cli/mains.h"

int main(int argc, char** argv) {
  return quintet::TrainMain(argc, argv, quintet::brightflow::Definition());
}
