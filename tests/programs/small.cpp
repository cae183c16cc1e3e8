// warpgauge with every case sized for a far smaller GPU than the one it runs on: few enough
// accesses for compute-sanitizer, and a test that no size is taken for granted.
#include "benchmarks/catalogue.hpp"

int main(int argc, char** argv) {
  warpgauge::Suite suite = warpgauge::benchmarks::suite();
  for (warpgauge::Entry& entry : suite.entries) {
    entry.define = [define = entry.define](warpgauge::Device device) {
      device.sm_count = 1;
      device.slowdown = 64;
      device.l2_bytes = 32 << 10;
      warpgauge::Case spec = define(device);
      spec.timed_share = 0;  // so short a launch is mostly its start-up
      return spec;
    };
  }
  return warpgauge::run_program(argc, argv, suite);
}
