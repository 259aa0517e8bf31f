// Diffusion in a cube that is cut along all three axes among MPI ranks. The blocks stay on the devices; only
// their faces, most of them strided, travel. The checksum is the same for any number of ranks.
//
//   OMPI_CC=ferry-cc mpicc -O2 halo.c -o halo && FERRY_BIND=rank mpirun -n 4 ./halo

#include <mpi.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { side = 48, steps = 20 };

typedef struct {
  MPI_Comm ranks;
  // The cube's index of the block's first own cell, and the block's extents with one halo cell at each end.
  size_t origin[3];
  size_t extent[3];
} Block;

static void require(int holds, const char *what) {
  if (holds)
    return;
  fprintf(stderr, "halo: %s failed\n", what);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static Block make_block(void) {
  Block block;
  int count;
  int rank;
  int shape[3] = {0};
  int periodic[3] = {1, 1, 1};
  int place[3];
  MPI_Comm_size(MPI_COMM_WORLD, &count);
  MPI_Dims_create(count, 3, shape);
  require(shape[0] <= side, "giving each rank a cell");
  MPI_Cart_create(MPI_COMM_WORLD, 3, shape, periodic, 0, &block.ranks);
  MPI_Comm_rank(block.ranks, &rank);
  MPI_Cart_coords(block.ranks, rank, 3, place);
  for (int axis = 0; axis < 3; ++axis) {
    block.origin[axis] = side * place[axis] / shape[axis];
    block.extent[axis] = side * (place[axis] + 1) / shape[axis] - block.origin[axis] + 2;
  }
  return block;
}

// Sends one outer face of `cells`, a device array, to the neighbour, and fills the opposite halo.
static void exchange(const Block *block, double *cells, int axis, int step) {
  static double outgoing[side * side];
  static double incoming[side * side];
  const size_t *extent = block->extent;
  const size_t zero[3] = {0};
  size_t face[3] = {extent[0] - 2, extent[1] - 2, extent[2] - 2};
  size_t from[3] = {1, 1, 1};
  size_t to[3] = {1, 1, 1};
  face[axis] = 1;
  from[axis] = step > 0 ? extent[axis] - 2 : 1;
  to[axis] = step > 0 ? 0 : extent[axis] - 1;

  const int device = omp_get_default_device();
  const int host = omp_get_initial_device();
  const int count = (int)(face[0] * face[1] * face[2]);
  int source;
  int destination;
  MPI_Cart_shift(block->ranks, axis, step, &source, &destination);
  require(omp_target_memcpy_rect(outgoing, cells, sizeof(double), 3, face, zero, from, face, extent, host,
                                 device) == 0,
          "reading a face");
  MPI_Sendrecv(outgoing, count, MPI_DOUBLE, destination, 0, incoming, count, MPI_DOUBLE, source, 0,
               block->ranks, MPI_STATUS_IGNORE);
  require(omp_target_memcpy_rect(cells, incoming, sizeof(double), 3, face, to, zero, extent, face, device,
                                 host) == 0,
          "writing a face");
}

// The checksum weighs each cell's bits by its place, in integers, so the order of the sum does not matter.
static uint64_t solve(const Block *block) {
  const size_t nz = block->extent[0];
  const size_t ny = block->extent[1];
  const size_t nx = block->extent[2];
  const size_t first = (block->origin[0] * side + block->origin[1]) * side + block->origin[2];
  const int device = omp_get_default_device();
  double *now = omp_target_alloc(nz * ny * nx * sizeof(double), device);
  double *next = omp_target_alloc(nz * ny * nx * sizeof(double), device);
  require(now != NULL && next != NULL, "allocating");

#pragma omp target teams distribute parallel for collapse(3) is_device_ptr(now)
  for (size_t z = 0; z < nz - 2; ++z)
    for (size_t y = 0; y < ny - 2; ++y)
      for (size_t x = 0; x < nx - 2; ++x)
        now[((z + 1) * ny + y + 1) * nx + x + 1] =
            (double)((first + (z * side + y) * side + x) * 7919 % 1009);

  for (int step = 0; step < steps; ++step) {
    for (int face = 0; face < 6; ++face)
      exchange(block, now, face / 2, face % 2 != 0 ? 1 : -1);
#pragma omp target teams distribute parallel for collapse(3) is_device_ptr(now, next)
    for (size_t z = 1; z < nz - 1; ++z)
      for (size_t y = 1; y < ny - 1; ++y)
        for (size_t x = 1; x < nx - 1; ++x) {
          const size_t i = (z * ny + y) * nx + x;
          next[i] = (2 * now[i] + now[i - 1] + now[i + 1] + now[i - nx] + now[i + nx] + now[i - nx * ny] +
                     now[i + nx * ny]) /
                    8;
        }
    double *const done = next;
    next = now;
    now = done;
  }

  uint64_t checksum = 0;
#pragma omp target teams distribute parallel for collapse(3) is_device_ptr(now) reduction(+ : checksum)
  for (size_t z = 0; z < nz - 2; ++z)
    for (size_t y = 0; y < ny - 2; ++y)
      for (size_t x = 0; x < nx - 2; ++x) {
        const union {
          double value;
          uint64_t bits;
        } cell = {now[((z + 1) * ny + y + 1) * nx + x + 1]};
        checksum += cell.bits * (2 * (first + (z * side + y) * side + x) + 1);
      }
  omp_target_free(now, device);
  omp_target_free(next, device);
  return checksum;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  const Block block = make_block();
  int rank;
  MPI_Comm_rank(block.ranks, &rank);
  printf("rank %d uses device %d\n", rank, omp_get_default_device());
  const uint64_t own = solve(&block);
  uint64_t checksum = 0;
  MPI_Reduce(&own, &checksum, 1, MPI_UINT64_T, MPI_SUM, 0, block.ranks);
  if (rank == 0)
    printf("checksum %016llx\n", (unsigned long long)checksum);
  MPI_Finalize();
  return 0;
}
