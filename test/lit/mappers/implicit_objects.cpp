// An object gets its mapper, and those of its members, however a region comes to use it.
// RUN: %run
#include "expect.h"

struct Field {
  int *values;
  void add_by_name();
  void add_implicitly();
  int at(int index) const { return values[index]; }
  void add(int term) { values[1] += term; }
};
#pragma omp declare mapper(Field field) map(field, field.values[0 : 2])

void Field::add_by_name() {
#pragma omp target map(this[0 : 1])
  add(1);
#pragma omp target map(*this)
  add(1);
}

void Field::add_implicitly() {
#pragma omp target
  add(at(0));
}

struct Model {
  int rate;
  Field field;
};

struct Weighted : Field {
  int *weights;
};
#pragma omp declare mapper(Weighted field) map(field, field.values[0 : 2], field.weights[0 : 2])

static void advance(Model &model) {
#pragma omp target
  model.field.values[1] += model.rate;
  [&] {
#pragma omp target
    model.field.values[1] += model.rate;
  }();
}

int main() {
  int values[2] = {10, 0};
  Model model{100, {values}};
  model.field.add_by_name();
  EXPECT(values[1], 2);
  model.field.add_implicitly();
  EXPECT(values[1], 12);
  advance(model);
  EXPECT(values[1], 212);

  int weights[2] = {3, 4};
  Weighted derived[2] = {{{values}, weights}, {{weights}, values}};
#pragma omp target map(derived[0 : 2])
  derived[0].values[1] = derived[1].values[0] * derived[1].weights[0];
  EXPECT(values[1], 30);
  return failures != 0;
}
