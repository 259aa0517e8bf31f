// The same work with map clauses, and, when built with -DUNIFIED, under unified shared memory without any.
#ifdef UNIFIED
#pragma omp requires unified_shared_memory
#define UNLESS_UNIFIED(directive)
#else
#define UNLESS_UNIFIED(directive) _Pragma(#directive)
#endif

#include "timing.h"

#include <cstdlib>
#include <cstring>
#include <map>
#include <random>
#include <vector>

namespace {

/// A grid has 256 MiB.
constexpr int side = 5792;
constexpr int sweeps = 1000;
constexpr long points = long{side} * side;

template <class Body> double once(Body body) {
  const double start = omp_get_wtime();
  body();
  return 1e6 * (omp_get_wtime() - start);
}

/// As in examples/heat.
void sweep(int width, const double *source, const double *from, double *to) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int row = 1; row < width - 1; ++row)
    for (int column = 1; column < width - 1; ++column) {
      const int i = row * width + column;
      to[i] = (from[i - 1] + from[i + 1] + from[i - width] + from[i + width] + source[i]) / 4;
    }
}

/// Far from the edges, each sweep adds 1.
bool has_warmed(const double *plate) { return plate[points / 2 + side / 2] == sweeps; }

void heat(const char *name, double *source, double *plate, double *scratch) {
  std::fill_n(source, points, 4);
  volatile int width = side;
  const double time = once([&] {
    UNLESS_UNIFIED(omp target data map(to : source [0:points], scratch [0:points]) map(plate [0:points]))
    for (int i = 0; i < sweeps; i += 2) {
      sweep(width, source, plate, scratch);
      sweep(width, source, scratch, plate);
    }
  });
  print_row(name, time, has_warmed(plate));
}

#ifdef UNIFIED
/// The kernel reads the vectors themselves, which are on the host's stack.
void heat_through_vectors() {
  std::vector<double> source(points, 4);
  std::vector<double> from(points);
  std::vector<double> to(points);
  volatile int hidden = side;
  const int width = hidden;
  const double time = once([&] {
    for (int step = 0; step < sweeps; ++step, from.swap(to)) {
#pragma omp target teams distribute parallel for collapse(2)
      for (int row = 1; row < width - 1; ++row)
        for (int column = 1; column < width - 1; ++column) {
          const int i = row * width + column;
          to[i] = (from[i - 1] + from[i + 1] + from[i - width] + from[i + width] + source[i]) / 4;
        }
    }
  });
  print_row("heat_vector_objects", time, has_warmed(from.data()));
}
#endif

void launch(const char *name, long allocated) {
  constexpr long n = 1024;
  std::vector<double> sums(allocated);
  std::vector<double> ones(allocated, 1);
  double *a = sums.data();
  double *b = ones.data();
  double time = 0;
  long calls = 0;
  UNLESS_UNIFIED(omp target data map(a [0:n]) map(to : b [0:n]))
  time = microseconds([&] {
    double *to = a;
    double *from = b;
    ++calls;
#pragma omp target teams distribute parallel for
    for (long i = 0; i < n; ++i)
      to[i] += from[i];
  });
  print_row(name, time, sums[n - 1] == static_cast<double>(calls));
}

void dot() {
  constexpr long n = 1 << 20;
  const std::vector<double> twos(n, 2);
  const double *a = twos.data();
  double time = 0;
  bool right = true;
  UNLESS_UNIFIED(omp target data map(to : a [0:n]))
  time = microseconds([&] {
    const double *x = a;
    double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (long i = 0; i < n; ++i)
      sum += x[i] * x[i];
    right = right && sum == 4 * n;
  });
  print_row("dot_1Mi", time, right);
}

/// The host and the GPU take turns at 64 MiB.
void alternate() {
  constexpr long n = 8 << 20;
  std::vector<double> values(n);
  long calls = 0;
  const double time = microseconds([&] {
    double *a = values.data();
    ++calls;
    for (double &value : values)
      value += 1;
    UNLESS_UNIFIED(omp target data map(a [0:n]))
#pragma omp target teams distribute parallel for
    for (long i = 0; i < n; ++i)
      a[i] += 1;
  });
  print_row("alternate_64MiB", time, values[n - 1] == 2.0 * static_cast<double>(calls));
}

bool churn_tree() {
  std::minstd_rand random;
  std::map<unsigned long, std::string> tree;
  for (int i = 0; i < 200000; ++i) {
    tree[random() % 50000].assign(random() % 200, 'x');
    tree.erase(random() % 50000);
  }
  return !tree.empty();
}

/// Sizes are spread evenly over the powers of 2 up to `largest`, and all bytes are written.
bool churn_arrays(int largest, int count) {
  std::minstd_rand random;
  std::vector<std::vector<char>> arrays(32);
  for (int i = 0; i < count; ++i) {
    const std::size_t size = 1UL << random() % largest;
    arrays[random() % arrays.size()] = std::vector<char>(size + random() % size, 1);
  }
  return std::ranges::all_of(arrays, [](const auto &array) { return array.back() == 1; });
}

template <class Work> void on_host(const char *name, Work work) {
  bool right = true;
  print_row(std::string(name) + "_first", once([&] { right = work(); }), right);
  print_row(name, microseconds([&] { right = work(); }), right);
}

} // namespace

int main() {
  if (!offloads())
    return 2;
  on_host("host_tree", churn_tree);
  on_host("host_trees_threads", [] {
    bool right = true;
#pragma omp parallel num_threads(8) reduction(&& : right)
    right = churn_tree();
    return right;
  });
  on_host("host_to_1MiB", [] { return churn_arrays(20, 20000); });
  on_host("host_to_64MiB", [] { return churn_arrays(26, 1000); });
  launch("launch_small", 1024);
  launch("launch_large", 1 << 20);
  dot();
  alternate();
  {
    std::vector<double> source(points);
    std::vector<double> plate(points);
    std::vector<double> scratch(points);
    heat("heat_three_arrays", source.data(), plate.data(), scratch.data());
  }
  {
    std::vector<double> grids(3 * points);
    heat("heat_one_array", grids.data(), grids.data() + points, grids.data() + 2 * points);
  }
#ifdef UNIFIED
  heat_through_vectors();
#endif
}
