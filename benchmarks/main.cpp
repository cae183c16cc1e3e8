#include "catalogue.hpp"

int main(int argc, char** argv) {
  return warpgauge::run_program(argc, argv, warpgauge::benchmarks::suite());
}
