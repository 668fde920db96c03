#include "lib/cli/mains.h"
#include "lib/testing/toy/toy.h"

int main(int argc, char** argv) {
  return quintet::EvalMain(argc, argv, quintet::toy::Definition());
}
