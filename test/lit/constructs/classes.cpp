// Members reached through `this`, references and base classes map like any other storage.
// RUN: %run 2>&1 | %check
#include "support.h"

class Vector {
public:
  Vector(int *storage, int size) : data_(storage), size_(size) {
#pragma omp target enter data map(to : this[0 : 1]) map(to : data_[0 : size_])
  }
  ~Vector() {
#pragma omp target exit data map(from : data_[0 : size_]) map(release : this[0 : 1])
  }
  void add(int amount) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < size_; ++i)
      data_[i] += amount;
  }

private:
  int *data_;
  int size_;
};

struct Base {
  int inherited = 1;
};
struct Derived : Base {
  int own = 2;
  void swap() {
#pragma omp target
    {
      int old = own;
      own = inherited, inherited = old;
    }
  }
};

static void double_all(int *&values, int &count) {
#pragma omp target map(values[0 : count], count)
  {
    for (int i = 0; i < count; ++i)
      values[i] *= 2;
    count = 0;
  }
}

int main() {
  int storage[3] = {1, 2, 3};
  {
    Vector vector(storage, 3);
    vector.add(10);
    vector.add(100);
    // CHECK: while resident: 1 2 3
    print_ints("while resident", storage, 3);
  }
  // CHECK-NEXT: destroyed: 111 112 113
  // CHECK-NEXT: present: 0
  print_ints("destroyed", storage, 3);
  printf("present: %d\n", is_present(storage));

  Derived derived;
  derived.swap();
  // CHECK-NEXT: swapped: 2 1
  printf("swapped: %d %d\n", derived.inherited, derived.own);

  int *values = storage, count = 2;
  double_all(values, count);
  // CHECK-NEXT: references: 222 224 113
  // CHECK-NEXT: count 0, pointer kept 1
  print_ints("references", storage, 3);
  printf("count %d, pointer kept %d\n", count, values == storage);
}
