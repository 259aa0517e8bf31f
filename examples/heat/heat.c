// The steady temperature of a square plate with cold edges and a pattern of heaters and coolers, found by
// Jacobi iteration. The grids stay on the device; only the residual comes back while the solver runs.
//
//   ferry-cc -O2 heat.c -o heat && ./heat [POINTS-PER-SIDE]

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

static const double pi = 3.14159265358979323846;
static const double tolerance = 1e-6;
static const int waves_x = 3;
static const int waves_y = 2;
static const int sweeps_per_check = 100;
static const int default_side = 128;
static const int min_side = 16;
static const int max_side = 16384;

enum Place { host, cpu_device, gpu };

#pragma omp begin declare target
enum Place on_gpu(void) { return gpu; }

#pragma omp declare variant(on_gpu) match(device = {arch(nvptx64)})
enum Place current_place(void) { return omp_is_initial_device() ? host : cpu_device; }
#pragma omp end declare target

static const char *where_regions_run(void) {
  enum Place place = host;
#pragma omp target map(from : place)
  place = current_place();
  const char *const names[] = {[host] = "host", [cpu_device] = "CPU device", [gpu] = "GPU"};
  return names[place];
}

// The source is chosen so that this is the solution of the continuous problem.
static double exact_temperature(int side, int row, int column) {
  const double step = 1.0 / (side - 1);
  return sin(waves_x * pi * column * step) * sin(waves_y * pi * row * step);
}

// Fills in the source, times the squared grid step, and returns its norm.
static double make_source(int side, double *source) {
  const double step = 1.0 / (side - 1);
  const double scale = (waves_x * waves_x + waves_y * waves_y) * pi * pi * step * step;
  double sum = 0;
  for (int row = 1; row < side - 1; ++row)
    for (int column = 1; column < side - 1; ++column) {
      const double value = scale * exact_temperature(side, row, column);
      source[row * side + column] = value;
      sum += value * value;
    }
  return sqrt(sum);
}

static void sweep(int side, const double *source, const double *from, double *to) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int row = 1; row < side - 1; ++row)
    for (int column = 1; column < side - 1; ++column) {
      const int i = row * side + column;
      to[i] = (from[i - 1] + from[i + 1] + from[i - side] + from[i + side] + source[i]) / 4;
    }
}

static double residual_norm(int side, const double *source, const double *plate) {
  double sum = 0;
#pragma omp target teams distribute parallel for collapse(2) reduction(+ : sum)
  for (int row = 1; row < side - 1; ++row)
    for (int column = 1; column < side - 1; ++column) {
      const int i = row * side + column;
      const double residual =
          plate[i - 1] + plate[i + 1] + plate[i - side] + plate[i + side] + source[i] - 4 * plate[i];
      sum += residual * residual;
    }
  return sqrt(sum);
}

static double largest_error(int side, const double *plate) {
  double largest = 0;
  for (int row = 0; row < side; ++row)
    for (int column = 0; column < side; ++column) {
      const double error = fabs(plate[row * side + column] - exact_temperature(side, row, column));
      if (error > largest || isnan(error))
        largest = error;
    }
  return largest;
}

// Returns 0 if the arguments are not a valid size.
static int read_side(int argc, char **argv) {
  if (argc == 1)
    return default_side;
  char *end = NULL;
  const long side = strtol(argv[1], &end, 10);
  return argc == 2 && *end == '\0' && side >= min_side && side <= max_side ? (int)side : 0;
}

int main(int argc, char **argv) {
  const int side = read_side(argc, argv);
  if (side == 0) {
    fprintf(stderr, "usage: %s [POINTS-PER-SIDE], a whole number from %d to %d\n", argv[0], min_side,
            max_side);
    return 2;
  }
  const size_t points = (size_t)side * side;
  double *const grids = calloc(3 * points, sizeof(double));
  if (grids == NULL) {
    fprintf(stderr, "heat: no memory for three grids of %d x %d points\n", side, side);
    return 1;
  }
  double *const source = grids;
  double *const plate = grids + points;
  double *const scratch = grids + 2 * points;
  const double source_norm = make_source(side, source);
  printf("Solving a %d x %d plate on the %s\n", side, side, where_regions_run());

  // Jacobi needs about 0.43 sweeps per point here, so this limit stops only a run that has gone wrong.
  const long max_sweeps = 2 * (long)points;
  long sweeps = 0;
  double residual = 1;
  const double start = omp_get_wtime();
#pragma omp target data map(to : source[0 : points], scratch[0 : points]) map(tofrom : plate[0 : points])
  while (residual > tolerance && sweeps < max_sweeps) {
    for (int i = 0; i < sweeps_per_check; i += 2) {
      sweep(side, source, plate, scratch);
      sweep(side, source, scratch, plate);
    }
    sweeps += sweeps_per_check;
    residual = residual_norm(side, source, plate) / source_norm;
  }
  printf("%ld sweeps in %.2f s, relative residual %.1e\n", sweeps, omp_get_wtime() - start, residual);

  // The five-point stencil is off by at most (k h)^2 / 12 for a wave of number k on a grid of step h.
  const double error = largest_error(side, plate);
  const double allowed = pow(waves_x * pi / (side - 1), 2) / 12 + tolerance;
  const int correct = residual <= tolerance && error <= allowed;
  printf("Largest error %.1e, allowed %.1e: %s\n", error, allowed, correct ? "correct" : "WRONG");
  free(grids);
  return correct ? 0 : 1;
}
