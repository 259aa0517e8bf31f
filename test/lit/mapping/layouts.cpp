// A source may lay its types out by the macros of the processor. The device has the host's layout all the
// same, whether or not its code has a branch with the host's intrinsics.
// REQUIRES: x86-64
// BUILD: %cxx -mavx %s -o %t && %cxx -mavx -std=c++20 -DWITH_INTRINSICS %s -o %t.intrinsics
// RUN: %run
// RUN: %run.intrinsics
#include "expect.h"

#if defined(WITH_INTRINSICS) && defined(__SSE2__)
#include <emmintrin.h>
#endif

#ifdef __AVX__
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 8
#endif

template <int Alignment> struct Storage {
  alignas(Alignment) double values[4];
};

struct Tagged {
  char tag;
};

struct Particle : Tagged {
  Storage<VECTOR_BYTES> position;
#ifndef __NVPTX__
  long of_host_alone;
#endif
  int charge : 5;
  float mass;
};

Particle reference;
#pragma omp declare target(reference)

static double last_of(const Particle &particle) {
#if defined(WITH_INTRINSICS) && defined(__SSE2__)
  return _mm_cvtsd_f64(_mm_load_sd(&particle.position.values[3]));
#else
  return particle.position.values[3];
#endif
}

int main() {
  Particle particles[3] = {};
  for (int i = 0; i < 3; ++i) {
    particles[i].tag = 1;
    particles[i].position.values[3] = 10 * i;
    particles[i].charge = -i;
    particles[i].mass = 100;
  }
  reference = particles[2];
#pragma omp target update to(reference)
  const char factor = 2;
  const auto weigh = [factor, copy = particles[1]](const Particle &particle) {
    return factor * last_of(particle) + last_of(copy);
  };
  double sum = 0;
  unsigned long size = 0;
#pragma omp target teams distribute parallel for map(particles, size) firstprivate(weigh) reduction(+ : sum)
  for (int i = 0; i < 3; ++i) {
    sum += weigh(particles[i]) + particles[i].tag + particles[i].charge;
    particles[i].mass += reference.mass;
    if (i == 0)
      size = sizeof(Particle);
  }
  EXPECT(sum, 60 + 30 + 3 - 3);
  EXPECT(particles[2].mass, 200);
  EXPECT(size, sizeof(Particle));
  return failures != 0;
}
