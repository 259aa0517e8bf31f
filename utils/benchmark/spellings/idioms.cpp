// One time step of a damped wave, written in the ways that C++ codes write their kernels.
// idioms N STEPS prints each way's microseconds for a step on an N^3 grid, and exits with 1 if a result
// differs from the first.
#include <omp.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <vector>

#define STEP(U, V, C, U2, V2)                                                                                \
  V2(i, j, k) = 0.99 * V(i, j, k) + dt * C(i, j, k) *                                                        \
                                        (U(i - 1, j, k) + U(i + 1, j, k) + U(i, j - 1, k) + U(i, j + 1, k) + \
                                         U(i, j, k - 1) + U(i, j, k + 1) - 6 * U(i, j, k));                  \
  U2(i, j, k) =                                                                                              \
      U(i, j, k) + dt * (V(i, j, k) + V2(i, j, k)) + 1e-3 * C(i, j, k) * (U(i + 1, j, k) - U(i - 1, j, k));
#define INTERIOR                                                                                             \
  for (int k = 1; k < n - 1; k++)                                                                            \
    for (int j = 1; j < n - 1; j++)                                                                          \
      for (int i = 1; i < n - 1; i++)
#define AT(i, j, k) [((k) * n + (j)) * n + (i)]
#define U(i, j, k) u AT(i, j, k)
#define V(i, j, k) v AT(i, j, k)
#define C(i, j, k) c AT(i, j, k)
#define U2(i, j, k) u2 AT(i, j, k)
#define V2(i, j, k) v2 AT(i, j, k)

void pointers(int n, double dt, const double *u, const double *v, const double *c, double *u2, double *v2) {
#pragma omp target teams distribute parallel for collapse(3)
  INTERIOR { STEP(U, V, C, U2, V2) }
}

void teams_loop(int n, double dt, const double *u, const double *v, const double *c, double *u2, double *v2) {
#pragma omp target teams loop collapse(3)
  INTERIOR { STEP(U, V, C, U2, V2) }
}

void split_loops(int n, double dt, const double *u, const double *v, const double *c, double *u2,
                 double *v2) {
#pragma omp target teams distribute collapse(2)
  for (int k = 1; k < n - 1; k++)
    for (int j = 1; j < n - 1; j++)
#pragma omp parallel for
      for (int i = 1; i < n - 1; i++) {
        STEP(U, V, C, U2, V2)
      }
}

// As codes are written for NVHPC, which spreads the inner loops over a team's threads by itself.
void outer_loop_only(int n, double dt, const double *u, const double *v, const double *c, double *u2,
                     double *v2) {
#pragma omp target teams loop
  for (int k = 1; k < n - 1; k++)
#pragma omp loop collapse(2)
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++) {
        STEP(U, V, C, U2, V2)
      }
}

// As codes are written for Cray and GCC, which put `simd` on a warp's threads.
void inner_simd(int n, double dt, const double *u, const double *v, const double *c, double *u2, double *v2) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int k = 1; k < n - 1; k++)
    for (int j = 1; j < n - 1; j++)
#pragma omp simd
      for (int i = 1; i < n - 1; i++) {
        STEP(U, V, C, U2, V2)
      }
}

struct Solver {
  int n;
  double dt, *u, *v, *c, *u2, *v2;
  void step() {
#pragma omp target teams distribute parallel for collapse(3)
    INTERIOR { STEP(U, V, C, U2, V2) }
  }
};

struct View {
  double *data;
  int n;
  double &operator()(int i, int j, int k) const { return data AT(i, j, k); }
};

// The form of RAJA's and Kokkos's OpenMP back ends.
template <class Body> void for_interior(int n, Body body) {
#pragma omp target teams distribute parallel for collapse(3) map(to : body)
  INTERIOR body(i, j, k);
}

void lambda(int n, double dt, View u, View v, View c, View u2, View v2) {
  for_interior(n, [=](int i, int j, int k) { STEP(u, v, c, u2, v2) });
}

namespace global {
#pragma omp begin declare target
int n;
double dt, *u, *v, *c, *u2, *v2;
#pragma omp end declare target
void step() {
#pragma omp target teams distribute parallel for collapse(3)
  INTERIOR { STEP(U, V, C, U2, V2) }
}
} // namespace global

int main(int argc, char **argv) {
  if (argc != 3)
    return fprintf(stderr, "usage: idioms N STEPS\n"), 2;
  const int n = atoi(argv[1]), steps = atoi(argv[2]), size = n * n * n;
  const double dt = 0.1;
  std::vector<std::vector<double>> fields(5, std::vector<double>(size));
  double *u = fields[0].data(), *v = fields[1].data(), *c = fields[2].data(), *u2 = fields[3].data(),
         *v2 = fields[4].data();
  for (int i = 0; i < size; i++)
    u[i] = i % 17, v[i] = i % 5, c[i] = 1 + i % 3;
#pragma omp target enter data map(to : u[ : size], v[ : size], c[ : size], u2[ : size], v2[ : size])
  Solver s{n, dt, u, v, c, u2, v2};
#pragma omp target enter data map(to : s, s.u[ : size], s.v[ : size], s.c[ : size], s.u2[ : size],           \
                                      s.v2[ : size])
  const auto on_device = [](double *p) {
    return static_cast<double *>(omp_get_mapped_ptr(p, omp_get_default_device()));
  };
  const View du{on_device(u), n}, dv{on_device(v), n}, dc{on_device(c), n}, du2{on_device(u2), n},
      dv2{on_device(v2), n};
  global::n = n, global::dt = dt;
  global::u = du.data, global::v = dv.data, global::c = dc.data, global::u2 = du2.data, global::v2 = dv2.data;
#pragma omp target update to(global::n, global::dt, global::u, global::v, global::c, global::u2, global::v2)

  double first = 0;
  bool wrong = false;
  const auto measure = [&](const char *name, const std::function<void()> &step) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < size; i++)
      u2[i] = 0;
    step();
    const double start = omp_get_wtime();
    for (int i = 0; i < steps; i++)
      step();
    double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < size; i++)
      sum += u2[i];
    if (first == 0)
      first = sum;
    const bool differs = !(std::abs(sum - first) <= 1e-9 * first);
    printf("%-18s %10.1f %s\n", name, (omp_get_wtime() - start) * 1e6 / steps, differs ? "WRONG" : "");
    wrong |= differs;
  };
  measure("pointers", [&] { pointers(n, dt, u, v, c, u2, v2); });
  measure("teams_loop", [&] { teams_loop(n, dt, u, v, c, u2, v2); });
  measure("split_loops", [&] { split_loops(n, dt, u, v, c, u2, v2); });
  measure("outer_loop_only", [&] { outer_loop_only(n, dt, u, v, c, u2, v2); });
  measure("inner_simd", [&] { inner_simd(n, dt, u, v, c, u2, v2); });
  measure("members", [&] { s.step(); });
  measure("lambda", [&] { lambda(n, dt, du, dv, dc, du2, dv2); });
  measure("globals", global::step);
  printf("sum %.10g\n", first);
  return wrong;
}
