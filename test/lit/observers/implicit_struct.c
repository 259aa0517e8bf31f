// The profile names a struct that is mapped implicitly at every launch.
// RUN: env FERRY_PROFILE_JSON=%t.%DEVICE.json %run && %python %S/read_profile.py %t.%DEVICE.json | %check
#include "support.h"

int main(void) {
  struct {
    double coefficients[100];
  } model = {{0}};
  for (int pass = 0; pass < 10; ++pass) {
    // CHECK: remapped at [[@LINE+1]]: 18 copies of model
#pragma omp target
    model.coefficients[pass] = 1;
  }
}
