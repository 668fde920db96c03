#include "experiments/mime/experiment.h"
#include "lib/cli/mains.h"

int main(int argc, char** argv) {
  return quintet::TrainMain(argc, argv, quintet::mime::Definition());
}
