// A program that the stand-in's GPUs have to refuse, as they cannot reach pageable host memory.
#include "probe.h"

#pragma omp requires unified_shared_memory

int main() {
  int value = 1;
#pragma omp target map(tofrom : value)
  ++value;
  probe::report_value("value", value);
}
