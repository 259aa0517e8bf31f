// Pairs of kernels with the same result: as a real code wrote it, and as an expert would rewrite it.
// Prints the microseconds of both and their ratio, and exits with 1 if a pair's results differ. The argument
// scales the sizes.
#include <omp.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

template <class Kernel> double measure(Kernel kernel, double &result) {
  constexpr int passes = 10;
  kernel();
  const double start = omp_get_wtime();
  for (int pass = 0; pass < passes; pass++)
    result = kernel();
  return (omp_get_wtime() - start) * 1e6 / passes;
}

bool wrong = false;
template <class Natural, class Rewritten>
void compare(const char *name, Natural natural, Rewritten rewritten) {
  double first, second;
  const double slow = measure(natural, first), fast = measure(rewritten, second);
  const bool differs = !(std::abs(first - second) <= 1e-9 * std::abs(second));
  printf("%-18s %10.1f %10.1f %7.2f %s\n", name, slow, fast, slow / fast, differs ? "WRONG" : "");
  wrong |= differs;
}

#define SMOOTH_ROWS(LENGTH)                                                                                  \
  double sum = 0;                                                                                            \
  _Pragma("omp target teams distribute reduction(+ : sum)") for (int r = 0; r < rows; r++) {                 \
    double row[LENGTH];                                                                                      \
    _Pragma("omp parallel for") for (int i = 0; i < width; i++) row[i] = a[r * width + i];                   \
    _Pragma("omp parallel for reduction(+ : sum)") for (int i = 1; i < width; i++) sum +=                    \
        row[i] * row[i - 1];                                                                                 \
  }                                                                                                          \
  return sum;
double team_array(int rows, int width, const double *a) { SMOOTH_ROWS(width) }
double team_array_fixed(int rows, int width, const double *a) { SMOOTH_ROWS(256) }

double many_teams(int n, const double *a) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) num_teams(n / 256) thread_limit(256)
  for (int i = 0; i < n; i++)
    sum += a[i] * a[i];
  return sum;
}
double tiny_teams(int n, const double *a) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) thread_limit(4)
  for (int i = 0; i < n; i++)
    sum += a[i] * a[i];
  return sum;
}
double chosen_teams(int n, const double *a) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += a[i] * a[i];
  return sum;
}

double inner_loop(int rows, int width, const double *a) {
  double most = 0;
#pragma omp target teams loop reduction(max : most)
  for (int r = 0; r < rows; r++) {
    double sum = 0;
#pragma omp loop reduction(+ : sum)
    for (int i = 0; i < width; i++)
      sum += a[r * width + i];
    most = sum > most ? sum : most;
  }
  return most;
}
double inner_parallel(int rows, int width, const double *a) {
  double most = 0;
#pragma omp target teams distribute reduction(max : most)
  for (int r = 0; r < rows; r++) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < width; i++)
      sum += a[r * width + i];
    most = sum > most ? sum : most;
  }
  return most;
}

int main(int argc, char **argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 1 << 22;
  std::vector<double> data(n);
  double *a = data.data();
  for (int i = 0; i < n; i++)
    a[i] = i % 13;
#pragma omp target enter data map(to : a[ : n])
  compare(
      "team_array", [=] { return team_array(n / 256, 256, a); },
      [=] { return team_array_fixed(n / 256, 256, a); });
  compare("many_teams", [=] { return many_teams(n, a); }, [=] { return chosen_teams(n, a); });
  compare("tiny_teams", [=] { return tiny_teams(n, a); }, [=] { return chosen_teams(n, a); });
  compare(
      "inner_loop", [=] { return inner_loop(n / 4096, 4096, a); },
      [=] { return inner_parallel(n / 4096, 4096, a); });
  return wrong;
}
