// A kernel walks an array of its own with a pointer, in both directions. LLVM's OpenMP optimiser drops such
// stores.
// RUN: %run
#include "expect.h"

enum Operation : int { push, load, store, add, multiply, call, loop_while_less, stop };
struct Instruction {
  Operation operation;
  int operand;
};

static double halve(double x) { return x / 2; }
static double square(double x) { return x * x; }
double (*const functions[])(double) = {halve, square};
#pragma omp declare target to(functions)

[[gnu::noinline]] static double evaluate(const Instruction *code, double x) {
  double variables[4] = {x}, stack[6], *top = stack;
  for (const Instruction *next = code;;)
    switch (const Instruction now = *next++; now.operation) {
    case push: *top++ = now.operand; break;
    case load: *top++ = variables[now.operand]; break;
    case store: variables[now.operand] = *--top; break;
    case add:
      --top;
      top[-1] += *top;
      break;
    case multiply:
      --top;
      top[-1] *= *top;
      break;
    case call: top[-1] = functions[now.operand](top[-1]); break;
    case loop_while_less:
      top -= 2;
      if (top[0] < top[1])
        next = code + now.operand;
      break;
    case stop: return top[-1];
    default: break;
    }
}

int main() {
  Instruction code[] = {{load, 0}, {push, 3}, {add, 0},      {call, 1}, {store, 1},
                        {load, 1}, {push, 4}, {multiply, 0}, {call, 0}, {stop, 0}};
  double results[40];
#pragma omp target teams distribute parallel for map(from : results)
  for (int i = 0; i < COUNT(results); ++i)
    results[i] = evaluate(code, i);
  for (int i = 0; i < COUNT(results); ++i)
    EXPECT(results[i], 2 * (i + 3) * (i + 3));
  return failures != 0;
}
