// The profile counts by line, finds each kind of needless copy, and keeps odd names whole.
// RUN: env FERRY_PROFILE=content FERRY_PROFILE_JSON=%t.%DEVICE.json %run 2>&1 | %check
// RUN: %python %S/read_profile.py %t.%DEVICE.json | %check --check-prefix=JSON
#include "support.h"

constexpr int n = 1 << 18;
static float größe[n], state[n];

template <class T, char Mark> void raise(T *values) {
#line 100 "odd \"name\" \\ é;.cpp"
#pragma omp target teams distribute parallel for map(tofrom : values[0 : n]) map(to : größe)
  for (int i = 0; i < n; ++i)
    values[i] += größe[i] + 1;
}

int main() {
  for (int pass = 0; pass < 20; ++pass)
    raise<float, '"'>(state);
#pragma omp target data map(to : state)
  for (int pass = 0; pass < 3; ++pass) {
#line 200
#pragma omp target update from(state)
  }
  printf("%g\n", state[5]);
}

// CHECK: 20
// CHECK-NEXT: ferry: profile: {{.*}} offloading, of {{.*}} in all
// CHECK-NEXT: calls time kernel uploaded GB/s downloaded GB/s grid regs
// CHECK-NEXT: {{[0-9.]+}}% odd "name" \ é;.cpp:100: target in raise
// CHECK-NEXT: 20 {{.*}}s {{.*}}s 40 MiB {{[0-9.]+}} 20 MiB {{.*}}
// CHECK: Advice, largest gain first
// CHECK: {{[1-9]}}. odd "name" \ é;.cpp:100: save up to {{.*}}

// JSON: version 1
// JSON-DAG: odd "name" \ é;.cpp 100 target: 20 calls, 41943040 up, 20971520 down
// JSON-DAG: odd "name" \ é;.cpp 200 update: 3 calls, 0 up, 3145728 down
// JSON-DAG: remapped at 100: 57 copies of größe, values[0:n]
// JSON-DAG: repeated_upload at 100: 19 copies of größe
// JSON-DAG: round_trip at 100: 19 copies of values[0:n]
// JSON-DAG: unchanged_download at 200: 3 copies of state
