#include "lib/cli/mains.h"
#include "lib/testing/toy/experiment.h"

int main(int argc, char** argv) {
  return quintet::EvalMain(argc, argv, quintet::toy::Definition());
}
