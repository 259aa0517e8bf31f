// Typical time steps, for counting their waits.
#include "probe.h"

#include <omp.h>

#include <utility>

extern "C" void *llvm_omp_target_alloc_host(size_t size, int device);

namespace {

constexpr int count = 1000;
constexpr int steps = 200;

[[gnu::noinline]] void add(double *to, const double *from) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < count; ++i)
    to[i] += from[i];
}

[[gnu::noinline]] void scale(double *values, double factor) {
#pragma omp target data map(values[0 : count])
#pragma omp target teams distribute parallel for
  for (int i = 0; i < count; ++i)
    values[i] *= factor;
}

[[gnu::noinline]] double sum(const double *values) {
  double total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total)
  for (int i = 0; i < count; ++i)
    total += values[i];
  return total;
}

struct Solver {
  double *old_values;
  double *new_values;
  double time = 0;

  [[gnu::noinline]] void step() {
    add(new_values, old_values);
    scale(new_values, time);
    std::swap(old_values, new_values);
    time += 0.5;
  }
};

template <class Step> void measure(const char *name, Step step) {
  for (int round = 0; round < 2; ++round) {
    probe::start();
    for (int done = 0; done < steps; ++done)
      step();
  }
  probe::report(name);
}

double first[count];
double second[count];

} // namespace

int main() {
#pragma omp target enter data map(to : first, second)
  auto *on_device = static_cast<double *>(omp_target_alloc(sizeof first, 0));
  auto *pinned = static_cast<double *>(llvm_omp_target_alloc_host(sizeof first, 0));
  Solver solver{first, second};
  measure("calls", [&] { solver.step(); });
  measure("device_address", [&] { add(first, on_device); });
  measure("reduction", [&] {
    solver.step();
    solver.time = sum(first);
  });
  measure("timer", [&] {
    add(first, second);
    omp_get_wtime();
  });
  measure("pinned", [&] { add(pinned, first); });
}
