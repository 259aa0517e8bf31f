// Offloading works before main, and in every kind of clean-up that runs after it.
// RUN: %run 2>&1 | %check
#include "support.h"

class Resident {
public:
  explicit Resident(const char *name) : name_(name), block_(omp_target_alloc(64, DEVICE)) {
    int *value = &value_;
#pragma omp target enter data map(to : value[0 : 1])
  }
  ~Resident() {
    int *value = &value_;
#pragma omp target
    *value += 1;
#pragma omp target exit data map(from : value[0 : 1])
    omp_target_free(block_, DEVICE);
    printf("%s: %d\n", name_, value_);
  }

private:
  const char *name_;
  void *block_;
  int value_ = 41;
};

static Resident global("static");
static Resident *freed_at_exit;
static int late_value;
static void *late_block;

// Runs after the program's images are unregistered.
__attribute__((destructor)) static void late_clean_up() {
#pragma omp target exit data map(delete : late_value)
  omp_target_free(late_block, DEVICE);
  printf("late calls are harmless\n");
}

int main() {
  atexit([] { delete freed_at_exit; });
  freed_at_exit = new Resident("atexit");
  thread_local Resident local("thread_local");
  late_block = omp_target_alloc(64, DEVICE);
#pragma omp target enter data map(to : late_value)
}
// CHECK: thread_local: 42
// CHECK-NEXT: atexit: 42
// CHECK-NEXT: static: 42
// CHECK-NEXT: late calls are harmless
