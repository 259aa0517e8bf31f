// Programs that require unified shared memory. The first argument picks one.
#include "probe.h"

#include <omp.h>

#include <cstdlib>
#include <string_view>
#include <vector>

#pragma omp requires unified_shared_memory

namespace {

constexpr std::size_t mib = 1 << 20;

void increment() {
  int value = 1;
#pragma omp target map(tofrom : value)
  ++value;
  probe::report_value("value", value);
}

void sweep(std::vector<char> &large, std::vector<char> &small) {
#pragma omp target
  large[0] = small[0];
}

void arrays() {
  omp_get_num_devices();
  probe::start();
  std::vector<char> large(8 * mib);
  std::vector<char> small(100);
  sweep(large, small);
  probe::report("first");
  for (int i = 0; i < 10; ++i)
    sweep(large, small);
  probe::start();
  for (int i = 0; i < 100; ++i)
    sweep(large, small);
  probe::report("warm");
}

void three_arrays() {
  omp_get_num_devices();
  probe::start();
  std::vector<char> first(40 * mib);
  std::vector<char> second(40 * mib);
  std::vector<char> third(40 * mib);
  sweep(first, second);
  sweep(first, third);
  probe::report("three");
}

} // namespace

int main(int argc, char **argv) {
  const std::string_view name = argc > 1 ? argv[1] : "increment";
  if (name == "increment")
    increment();
  if (name == "arrays")
    arrays();
  if (name == "three_arrays")
    three_arrays();
}
