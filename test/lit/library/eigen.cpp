// Eigen's fixed-size types, whose alignment and code depend on the host's instruction set.
// REQUIRES: gpu, x86-64
// BUILD: %cxx -mavx -Wno-openmp-mapping %s -o %t
// RUN: %run
#include <eigen3/Eigen/Core>

#include "expect.h"

struct Body {
  float mass;
  Eigen::Vector4d position;
  Eigen::Vector3f spin;
};

int main() {
  constexpr int count = 50;
  Body bodies[count];
  for (int i = 0; i < count; ++i)
    bodies[i] = {2, Eigen::Vector4d(i, 1, 2, 3), Eigen::Vector3f(0, 0, i)};
  const Eigen::Matrix4d turn = Eigen::Matrix4d::Identity().rowwise().reverse();
  double sum = 0;
#pragma omp target teams distribute parallel for map(bodies) firstprivate(turn) reduction(+ : sum)
  for (int i = 0; i < count; ++i) {
    Body &body = bodies[i];
    body.position = turn * body.position;
    sum += body.mass * body.position.sum() + body.spin.norm();
  }
  EXPECT(sum, 3 * count * (count - 1) / 2 + 12 * count);
  EXPECT(bodies[9].position == Eigen::Vector4d(3, 2, 1, 9), true);
  return failures != 0;
}
