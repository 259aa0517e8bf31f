// Members keep their layout on the device, and the bytes between mapped members never move.
// RUN: %run 2>&1 | %check
#include "support.h"

typedef struct {
  int before, first, gap[2], last, after;
} Record;

static void print_record(const char *label, const Record *r) {
  printf("%s: %d %d %d %d %d %d\n", label, r->before, r->first, r->gap[0], r->gap[1], r->last, r->after);
}

static void gaps(void) {
  Record r = {1, 2, {3, 4}, 5, 6};
#pragma omp target data map(r.first, r.last)
  {
#pragma omp target map(r.first, r.last)
    r.first *= 10, r.last *= 10;
    r.before = r.gap[0] = r.gap[1] = r.after = -1;
  }
  // CHECK: host gap: -1 20 -1 -1 50 -1
  print_record("host gap", &r);
}

static void gaps_in_updates(void) {
  Record r = {1, 2, {3, 4}, 5, 6};
#pragma omp target data map(r)
  {
    r = (Record){0, 20, {0, 0}, 50, 0};
#pragma omp target update to(r.first, r.last)
    r = (Record){0};
#pragma omp target update from(r.before, r.gap[1 : 1], r.after)
    // CHECK-NEXT: update from: 1 0 0 4 0 6
    print_record("update from", &r);
  }
  // CHECK-NEXT: device gap: 1 20 3 4 50 6
  print_record("device gap", &r);
}

static void own_directions(void) {
  Record r = {1, 2, {3, 4}, 5, 6}, *p = &r;
#pragma omp target map(to : p->first) map(from : p -> last) map(tofrom : p->gap[1 : 1])
  {
    p->last = p->first + 100;
    p->gap[1] += 100;
    p->first = 0;
  }
  // CHECK-NEXT: directions: 1 2 3 104 102 6
  print_record("directions", &r);
}

static void members_count_as_one(void) {
  Record r = {1, 2, {3, 4}, 5, 6};
#pragma omp target enter data map(to : r.first, r.last)
#pragma omp target enter data map(to : r.first, r.last)
  r.first = r.last = 0;
#pragma omp target exit data map(from : r.first, r.last)
  // CHECK-NEXT: one exit: 1 0 3 4 0 6
  print_record("one exit", &r);
#pragma omp target exit data map(from : r.first, r.last)
  // CHECK-NEXT: two exits: 1 2 3 4 5 6
  // CHECK-NEXT: present: 0
  print_record("two exits", &r);
  printf("present: %d\n", is_present(&r.first));
}

static void nested(void) {
  struct {
    char tag;
    Record inner;
    double weight;
  } outer = {'x', {1, 2, {3, 4}, 5, 6}, 0.5};
#pragma omp target map(outer.inner.last) map(to : outer.weight)
  outer.inner.last /= outer.weight;
  // CHECK-NEXT: nested: 1 2 3 4 10 6
  print_record("nested", &outer.inner);
}

int main(void) {
  gaps();
  gaps_in_updates();
  own_directions();
  members_count_as_one();
  nested();
}
