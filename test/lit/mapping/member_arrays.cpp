// Mapping a member's array does not map its object.
// A member that is a reference leads to the device's copy.
// RUN: %run
#include "expect.h"

enum { count = 8 };

static int old_values[count] = {0, 3};
static int new_values[count];

struct Field {
  Field() {
#pragma omp target enter data map(to : old_[0 : count], new_[0 : count])
  }
  ~Field() {
#pragma omp target exit data map(delete : old_[0 : count], new_[0 : count])
  }

  int step() {
#pragma omp target
    new_[1] = old_[1] * scale + offset;
#pragma omp target update from(new_[1 : 1])
    return new_[1];
  }

  int offset = 1;
  int *old_ = old_values;
  int scale = 2;
  int *new_ = new_values;
};

struct Vector {
  int size;
  int *values;
};

static void count_object_alone() {
  int values[count] = {};
  Vector vector{1, values};
#pragma omp target enter data map(to : vector)
#pragma omp target enter data map(to : vector.values[0 : count])
#pragma omp target
  vector.values[1] = ++vector.size;
#pragma omp target exit data map(from : vector, vector.values[0 : count])
  EXPECT(vector.size, 2);
  EXPECT(values[1], 2);
  EXPECT(is_present(&vector), 0);
}

/// OpenMP does not promise this, but clang 19 has taught programs to rely on it.
static void follow_loose_pointer(Vector *vector) {
#if __clang_major__ == 19
#pragma omp target enter data map(to : vector->values[0 : count])
#pragma omp target
  vector->values[2] = 9;
#pragma omp target exit data map(from : vector->values[0 : count])
  EXPECT(vector->values[2], 9);
#endif
}

struct Solver {
  int own;
  Vector &mesh;
  int &calls;

  int run() {
    int result = 0;
#pragma omp target map(from : result)
    result = own + mesh.size + ++calls;
    return result;
  }
};

static void follow_references() {
  Vector mesh{10, nullptr};
  int calls = 100;
  Solver solver{1, mesh, calls};
  EXPECT(solver.run(), 112);
#pragma omp target map(solver.own, solver.mesh, solver.calls)
  solver.own = ++solver.mesh.size + ++solver.calls;
  EXPECT(solver.own, 113);
  EXPECT(mesh.size, 11);
  EXPECT(calls, 102);
}

struct Base {
  int tag;
  Vector first;
};
struct Derived : Base {
  Vector second;
};

static void map_nested_arrays(Derived &object) {
#pragma omp target map(to : object) map(object.first.values[0 : count], object.second.values[0 : count])
  object.second.values[0] = object.first.values[1] + object.tag;
  EXPECT(object.second.values[0], 13);
#pragma omp target map(object.first.values[0 : count], object.second.values[0 : count])
  object.second.values[0] = object.first.values[1];
  EXPECT(object.second.values[0], 3);
}

// Each of two objects has a mapping of its own, and an array of pointers.
static void map_across_objects() {
  struct Lattice {
    int *speeds[2];
  };
  int values[2][count] = {{1}, {2}};
  Lattice lattices[2] = {{{nullptr, values[0]}}, {{nullptr, values[1]}}};
  for (Lattice &lattice : lattices) {
#pragma omp target enter data map(to : lattice)
  }
#pragma omp target enter data map(to : lattices[0].speeds[1][0 : count], lattices[1].speeds[1][0 : count])
  for (Lattice &lattice : lattices) {
#pragma omp target
    lattice.speeds[1][0] *= 10;
  }
#pragma omp target exit data map(from : lattices[0].speeds[1][0 : count], lattices[1].speeds[1][0 : count])
#pragma omp target exit data map(release : lattices[0 : 1])
#pragma omp target exit data map(release : lattices[1 : 1])
  EXPECT(values[0][0] + values[1][0], 30);
}

int main() {
  Field field;
  EXPECT(field.step(), 7);
  field.scale = 5;
  EXPECT(field.step(), 16);
  count_object_alone();
  int values[count] = {};
  Vector vector{count, values};
  follow_loose_pointer(&vector);
  follow_references();
  Derived derived{{10, {count, old_values}}, vector};
  map_nested_arrays(derived);
  map_across_objects();
  return failures != 0;
}
