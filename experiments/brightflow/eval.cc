#include "experiments/brightflow/experiment.h"
#include "lib/cli/mains.h"

int main(int argc, char** argv) {
  return quintet::EvalMain(argc, argv, quintet::brightflow::Definition());
}
