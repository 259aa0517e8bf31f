// Plain OpenMP offload workloads. Each row checks its result, then prints
// "<name> <median microseconds per repetition>". Arguments select rows by name.
#include <omp.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

namespace {

constexpr long KiB = 1024, MiB = KiB * KiB;

// Median over five samples, after one warm-up call, of the time one call of `body` takes.
template <class Body> double microseconds(int calls, Body body) {
  using Clock = std::chrono::steady_clock;
  body();
  double samples[5];
  for (double &sample : samples) {
    const auto start = Clock::now();
    for (int i = 0; i < calls; ++i)
      body();
    sample = std::chrono::duration<double, std::micro>(Clock::now() - start).count() / calls;
  }
  std::sort(samples, samples + 5);
  return samples[2];
}
constexpr long timesCalled(int calls) { return 1 + 5L * calls; }

// A wrong result is reported as a negative time.
double checked(double time, bool right) { return right ? time : -1; }

std::vector<double> ramp(long n) {
  std::vector<double> v(n);
  for (long i = 0; i < n; ++i)
    v[i] = double(i % 1000);
  return v;
}
bool isRampPlus(const std::vector<double> &v, double offset) {
  for (long i = 0; i < long(v.size()); ++i)
    if (v[i] != double(i % 1000) + offset)
      return false;
  return true;
}

double launchEmpty() {
  return microseconds(2000, [] {
#pragma omp target
    {
    }
  });
}

double launchPresent() {
  const long n = 1024;
  auto va = ramp(n);
  std::vector<double> ones(4 * n, 1.0);
  double *a = va.data(), *b = ones.data(), *c = b + n, *d = c + n, *e = d + n, time;
#pragma omp target data map(a[ : n]) map(to : b[ : n], c[ : n], d[ : n], e[ : n])
  time = microseconds(2000, [=] {
#pragma omp target teams distribute parallel for map(a[ : n]) map(to : b[ : n], c[ : n], d[ : n], e[ : n])
    for (long i = 0; i < n; ++i)
      a[i] += b[i] + c[i] + d[i] + e[i];
  });
  return checked(time, isRampPlus(va, 4.0 * timesCalled(2000)));
}

double mapThree(long bytes, int calls) {
  const long n = bytes / 8;
  auto va = ramp(n);
  std::vector<double> vb(n, 1.0), vc(n, 2.0);
  double *a = va.data(), *b = vb.data(), *c = vc.data();
  const double time = microseconds(calls, [=] {
#pragma omp target teams distribute parallel for map(a[ : n]) map(to : b[ : n], c[ : n])
    for (long i = 0; i < n; ++i)
      a[i] += b[i] + c[i];
  });
  return checked(time, isRampPlus(va, 3.0 * timesCalled(calls)));
}

double update(bool toDevice) {
  const long n = 256 * MiB / 8;
  auto va = ramp(n);
  double *a = va.data(), time;
#pragma omp target enter data map(alloc : a[ : n])
  if (toDevice) {
    time = microseconds(2, [=] {
#pragma omp target update to(a[ : n])
    });
    std::fill(va.begin(), va.end(), -1.0);
#pragma omp target update from(a[ : n])
  } else {
#pragma omp target update to(a[ : n])
    std::fill(va.begin(), va.end(), -1.0);
    time = microseconds(2, [=] {
#pragma omp target update from(a[ : n])
    });
  }
#pragma omp target exit data map(delete : a[ : n])
  return checked(time, isRampPlus(va, 0));
}

double dot(long n, int calls) {
  auto va = ramp(n);
  std::vector<double> vb(n, 2.0);
  double *a = va.data(), *b = vb.data(), expected = 0, time;
  for (double x : va)
    expected += 2 * x;
  bool right = true;
#pragma omp target data map(to : a[ : n], b[ : n])
  time = microseconds(calls, [&] {
    const double *x = a, *y = b;
    const long count = n;
    double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (long i = 0; i < count; ++i)
      sum += x[i] * y[i];
    right &= sum == expected;
  });
  return checked(time, right);
}

double triad() {
  const long n = 64 * MiB;
  std::vector<double> va(n), vc(n, 2.0);
  auto vb = ramp(n);
  double *a = va.data(), *b = vb.data(), *c = vc.data(), time;
#pragma omp target data map(from : a[ : n]) map(to : b[ : n], c[ : n])
  time = microseconds(20, [=] {
#pragma omp target teams distribute parallel for
    for (long i = 0; i < n; ++i)
      a[i] = b[i] + 3 * c[i];
  });
  return checked(time, isRampPlus(va, 6));
}

// One team per row, with a parallel reduction inside it.
double gemv() {
  const long n = 8000;
  auto vm = ramp(n * n);
  std::vector<double> vx(n, 1.0), vy(n);
  double *m = vm.data(), *x = vx.data(), *y = vy.data(), time;
#pragma omp target data map(to : m[ : n * n], x[ : n]) map(from : y[ : n])
  time = microseconds(20, [=] {
#pragma omp target teams distribute
    for (long row = 0; row < n; ++row) {
      double sum = 0;
#pragma omp parallel for reduction(+ : sum)
      for (long col = 0; col < n; ++col)
        sum += m[row * n + col] * x[col];
      y[row] = sum;
    }
  });
  return checked(time, std::count(vy.begin(), vy.end(), 8 * 499500.0) == n);
}

// The worst-strided face of a 256^3 grid, device to host.
double rectFace() {
  const size_t n = 256, shape[3] = {n, n, n}, face[3] = {n, n, 1}, at[3] = {0, 0, 7};
  const auto source = ramp(n * n * n);
  std::vector<double> grid(source.size(), -1.0);
  const int device = omp_get_default_device(), host = omp_get_initial_device();
  void *onDevice = omp_target_alloc(8 * source.size(), device);
  omp_target_memcpy(onDevice, source.data(), 8 * source.size(), 0, 0, device, host);
  const double time = microseconds(1, [&] {
    omp_target_memcpy_rect(grid.data(), onDevice, 8, 3, face, at, at, shape, shape, host, device);
  });
  omp_target_free(onDevice, device);
  bool right = true;
  for (size_t i = 0; i < grid.size(); ++i)
    right &= grid[i] == (i % n == 7 ? source[i] : -1.0);
  return checked(time, right);
}

#ifdef __clang__ // GCC 12 has neither strided updates nor declared mappers.
constexpr int Side = 2048;
double matrix[Side][Side];

double updateColumn() {
  double time;
#pragma omp target data map(alloc : matrix)
  {
#pragma omp target teams distribute parallel for collapse(2)
    for (int i = 0; i < Side; ++i)
      for (int j = 0; j < Side; ++j)
        matrix[i][j] = i + 1;
    time = microseconds(2, [] {
#pragma omp target update from(matrix[0 : Side][5 : 1])
    });
  }
  bool right = true;
  for (int i = 0; i < Side; ++i)
    for (int j = 0; j < Side; ++j)
      right &= matrix[i][j] == (j == 5 ? i + 1 : 0);
  return checked(time, right);
}

struct Cell {
  int count;
  double *values;
};
#pragma omp declare mapper(Cell cell) map(cell, cell.values[ : cell.count])

double deepCopy() {
  const int n = 10000, width = 16;
  std::vector<std::vector<double>> storage(n, ramp(width));
  std::vector<Cell> vcells;
  for (auto &values : storage)
    vcells.push_back({width, values.data()});
  Cell *cells = vcells.data();
  const double time = microseconds(1, [=] {
#pragma omp target teams distribute parallel for map(cells[ : n])
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < cells[i].count; ++j)
        cells[i].values[j] += 1;
  });
  bool right = true;
  for (int i = 0; i < n; ++i)
    right &= cells[i].values == storage[i].data() && isRampPlus(storage[i], timesCalled(1));
  return checked(time, right);
}
#endif

// Eight host threads, each mapping its own 64 KiB array 200 times.
double hostThreads() {
  const long n = 64 * KiB / 8;
  std::vector<std::vector<double>> arrays(8, ramp(n));
  const double time = microseconds(1, [&] {
#pragma omp parallel for num_threads(8)
    for (int t = 0; t < 8; ++t) {
      double *a = arrays[t].data();
      for (int step = 0; step < 200; ++step) {
#pragma omp target teams distribute parallel for map(a[ : n])
        for (long i = 0; i < n; ++i)
          a[i] += 1;
      }
    }
  });
  bool right = true;
  for (auto &a : arrays)
    right &= isRampPlus(a, 200.0 * timesCalled(1));
  return checked(time, right);
}

// 500 dependent asynchronous kernels on resident data.
double nowaitChain() {
  const long n = 1024;
  auto va = ramp(n);
  double *a = va.data(), time;
#pragma omp target data map(a[ : n])
  time = microseconds(1, [=] {
    for (int step = 0; step < 500; ++step) {
#pragma omp target teams distribute parallel for nowait depend(inout : a[0])
      for (long i = 0; i < n; ++i)
        a[i] += 1;
    }
#pragma omp taskwait
  });
  return checked(time, isRampPlus(va, 500.0 * timesCalled(1)));
}

// The same chain of blocking kernels.
double blockingChain() {
  const long n = 1024;
  auto va = ramp(n);
  double *a = va.data(), time;
#pragma omp target data map(to : a[ : n])
  time = microseconds(1, [=] {
    for (int step = 0; step < 500; ++step) {
#pragma omp target teams distribute parallel for
      for (long i = 0; i < n; ++i)
        a[i] += 1;
    }
#pragma omp target update from(a[ : n])
  });
  return checked(time, isRampPlus(va, 500.0 * timesCalled(1)));
}

// Sixteen independent 16 MiB chunks, each copied in, updated and copied out asynchronously.
double nowaitPipeline() {
  const long chunk = 16 * MiB / 8;
  auto va = ramp(16 * chunk);
  const double time = microseconds(1, [&] {
    for (int c = 0; c < 16; ++c) {
      double *a = va.data() + c * chunk;
#pragma omp target teams distribute parallel for nowait map(a[ : chunk])
      for (long i = 0; i < chunk; ++i)
        a[i] += 1;
    }
#pragma omp taskwait
  });
  return checked(time, isRampPlus(va, timesCalled(1)));
}

const struct {
  const char *name;
  double (*measure)();
} Rows[] = {
    {"launch_empty", launchEmpty},
    {"launch_present", launchPresent},
    {"map_3x4KiB", [] { return mapThree(4 * KiB, 500); }},
    {"map_3x1MiB", [] { return mapThree(MiB, 30); }},
    {"map_3x128MiB", [] { return mapThree(128 * MiB, 1); }},
    {"update_to_256MiB", [] { return update(true); }},
    {"update_from_256MiB", [] { return update(false); }},
    {"rect_face", rectFace},
#ifdef __clang__
    {"update_column", updateColumn},
    {"deep_copy", deepCopy},
#endif
    {"host_threads", hostThreads},
    {"nowait_chain", nowaitChain},
    {"blocking_chain", blockingChain},
    {"nowait_pipeline", nowaitPipeline},
    {"dot_4Ki", [] { return dot(4 * KiB, 500); }},
    {"dot_1Mi", [] { return dot(MiB, 100); }},
    {"dot_64Mi", [] { return dot(64 * MiB, 10); }},
    {"triad_64Mi", triad},
    {"gemv_8000", gemv},
};

} // namespace

int main(int argc, char **argv) {
  int onHost = 1;
#pragma omp target map(from : onHost)
  onHost = omp_is_initial_device();
  if (onHost)
    return std::puts("no offload device"), 2;

  int status = 0;
  for (const auto &row : Rows) {
    const auto named = [&](const char *name) { return std::strcmp(name, row.name) == 0; };
    if (argc > 1 && std::none_of(argv + 1, argv + argc, named))
      continue;
    const double time = row.measure();
    if (time < 0)
      std::printf("%-20s WRONG\n", row.name), status = 1;
    else
      std::printf("%-20s %12.1f\n", row.name, time);
    std::fflush(stdout);
  }
  return status;
}
