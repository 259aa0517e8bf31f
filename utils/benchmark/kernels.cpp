// Kernels of other shapes than the yardstick's, on resident data, so that no choice of launch geometry or
// device runtime is made for one shape alone.
#include "timing.h"

#include <cmath>
#include <vector>

/// Weak, so that the compiler cannot see through it and its caller stays a generic-mode kernel.
[[gnu::weak]] void note(double *place, double value) { *place = value; }

namespace {

void stencil() {
  constexpr int n = 512;
  constexpr long cells = long{n} * n * n;
  std::vector<float> source(cells);
  std::vector<float> result(cells);
  for (long i = 0; i < cells; ++i)
    source[i] = static_cast<float>(i % n);
  float *in = source.data();
  float *out = result.data();
  double time = 0;
#pragma omp target data map(to : in[ : cells]) map(out[ : cells])
  time = microseconds([=] {
#pragma omp target teams distribute parallel for collapse(3)
    for (int z = 1; z < n - 1; ++z)
      for (int y = 1; y < n - 1; ++y)
        for (int x = 1; x < n - 1; ++x) {
          const int at = (z * n + y) * n + x;
          out[at] = in[at - 1] + in[at + 1] + in[at - n] + in[at + n] + in[at - n * n] + in[at + n * n];
        }
  });
  print_row("stencil_collapse", time,
            result[(7 * n + 8) * n + 9] == 54 && result[cells - n * n - n - 2] == 6 * (n - 2));
}

/// Keeps 48 doubles live throughout.
double mix(double seed) {
  constexpr int width = 48;
  double state[width];
  for (int i = 0; i < width; ++i)
    state[i] = seed + i;
  for (int round = 0; round < 8; ++round)
#pragma unroll
    for (int i = 0; i < width; ++i)
      state[i] = 0.5 * state[i] + 0.25 * state[(i + 7) % width];
  double sum = 0;
  for (const double value : state)
    sum += value;
  return sum;
}

void register_heavy() {
  constexpr long n = 8 << 20;
  std::vector<double> result(n);
  double *out = result.data();
  double time = 0;
#pragma omp target data map(from : out[ : n])
  time = microseconds([=] {
#pragma omp target teams distribute parallel for
    for (long i = 0; i < n; ++i)
      out[i] = mix(static_cast<double>(i));
  });
  print_row("register_heavy", time, std::abs(result[n - 1] / mix(n - 1) - 1) < 1e-12);
}

void generic_mode() {
  constexpr long rows = 16384;
  constexpr long columns = 2048;
  std::vector<double> matrix(rows * columns);
  std::vector<double> scales(rows);
  double *m = matrix.data();
  double *scale = scales.data();
  double time = 0;
#pragma omp target data map(from : m[ : rows * columns], scale[ : rows])
  time = microseconds([=] {
#pragma omp target teams distribute
    for (long row = 0; row < rows; ++row) {
      note(scale + row, static_cast<double>(row));
#pragma omp parallel for
      for (long column = 0; column < columns; ++column)
        m[row * columns + column] = scale[row] + static_cast<double>(column);
    }
  });
  print_row("generic_mode", time, matrix.back() == rows + columns - 2);
}

void scale(const char *name, long n) {
  std::vector<float> values(n, 1);
  float *v = values.data();
  float calls = 0;
  double time = 0;
#pragma omp target data map(v[ : n])
  time = microseconds([=, &calls] {
#pragma omp target teams distribute parallel for
    for (long i = 0; i < n; ++i)
      v[i] += 1;
    ++calls;
  });
  print_row(name, time, values.front() == 1 + calls && values.back() == 1 + calls);
}

void several_reductions() {
  constexpr long n = 32 << 20;
  std::vector<float> values(n);
  for (long i = 0; i < n; ++i)
    values[i] = static_cast<float>(i % 1024);
  float *v = values.data();
  double time = 0;
  bool right = true;
#pragma omp target data map(to : v[ : n])
  time = microseconds([=, &right] {
    double sum = 0;
    float largest = 0;
    int zeros = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum, zeros) reduction(max : largest)
    for (int i = 0; i < n; ++i) {
      sum += v[i];
      largest = v[i] > largest ? v[i] : largest;
      zeros += v[i] == 0 ? 1 : 0;
    }
    right = right && sum == 511.5 * n && largest == 1023 && zeros == n / 1024;
  });
  print_row("three_reductions", time, right);
}

} // namespace

int main() {
  if (!offloads())
    return 2;
  stencil();
  register_heavy();
  generic_mode();
  scale("add_float_1Mi", 1L << 20);
  scale("add_float_128Mi", 128L << 20);
  several_reductions();
}
