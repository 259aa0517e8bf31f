// The steps that turn a `do concurrent` into a kernel.
#pragma once

#include "compiler/flang/fir_builder.h"

namespace ferry::fortran {

using Operator = fir::ReduceOperationEnum;

inline fir::DoConcurrentLoopOp nest_of(fir::DoConcurrentOp loop) {
  return llvm::cast<fir::DoConcurrentLoopOp>(loop.getRegion().front().back());
}

/// Flang writes a loop as plain branches if its body has any, as for `exit` or `select case`. This makes such
/// a loop a `fir.do_concurrent` again.
void restore_concurrent_loops(mlir::func::FuncOp function);
/// An attribute of such a loop. Flang has dropped its `reduce` clauses.
constexpr const char *restored_mark = "ferry.restored";

/// What a loop uses from outside.
struct LoopInputs {
  /// Numbers and variables. Each variable is there once, and each component that is used by itself is a
  /// variable.
  llvm::SetVector<Value> values;
  llvm::DenseSet<Value> may_be_absent;
  /// Those of them that the loop may pass on. It needs only the data of the others.
  llvm::DenseSet<Value> must_seem_absent;
  /// From its `reduce` clauses, which the loop no longer has.
  llvm::DenseMap<Value, Operator> reductions;
};

/// The loop then reduces into the variables themselves, as suits one thread.
void drop_reduce_clauses(fir::DoConcurrentLoopOp nest);

/// Flang's bounds have 64 bits, which would make each kernel count in as many.
unsigned count_index_bits(fir::DoConcurrentLoopOp nest);
/// For the GPU, once the outer loops are kernels and no loop has a `reduce` clause.
void share_inner_loops(mlir::ModuleOp module);

/// Has the host read the pointers that the loop takes from fixed elements of arrays. Returns their
/// descriptors, which may be absent.
Values move_pointers_out(fir::DoConcurrentOp loop);
/// Moves operations into and out of the loop until it uses only such inputs.
LoopInputs isolate_loop(fir::DoConcurrentOp loop);

/// In bytes. A larger variable that a call may write is shared.
constexpr std::uint64_t largest_copied_argument = 512;

/// Whether a loop allocates, frees or associates components of a variable.
enum class Reallocation : std::uint8_t { none, if_unallocated, certain };
Reallocation find_reallocation(fir::DoConcurrentOp loop, Value variable);
/// Whether it may use the target of a pointer component, which no copy of the variable brings.
bool may_follow_pointers(fir::DoConcurrentOp loop, Value variable);

/// How the iterations share a variable.
struct Locality {
  enum Kind : std::uint8_t {
    /// Only its shape is used.
    unused,
    read,
    shared,
    reduced,
    /// Each iteration has a copy.
    copied,
    /// The same, and what it changes goes back. That has a defined result if no other changes the same
    /// element.
    merged,
    /// One of `merged` and `shared`, by its size at run time.
    merged_if_small,
    /// Each iteration allocates or associates it, and so has a descriptor of its own.
    redefined,
    /// An iteration may need what an earlier one has left in it.
    carried,
  };

  Kind kind = read;
  Operator combiner = Operator::Add;
  /// It is a pointer that each iteration associates first, so the host's may be undefined.
  bool starts_undefined = false;
  /// It is an allocatable whose elements go back as for `merged`, unless the iteration has changed its size.
  bool is_kept = false;
  /// It is redefined, and the loop never reads it. So the program means to use it afterwards.
  bool is_result = false;
  Reallocation reallocation = Reallocation::none;
  bool follows_pointers = false;
};

struct LoopFacts {
  llvm::DenseMap<Value, Locality> localities;
  /// The loop's indices by their positions. Memory is contiguous along the last more often than along the
  /// others.
  llvm::SmallVector<unsigned> order;
};

LoopFacts analyze_loop(fir::DoConcurrentOp loop, const LoopInputs &inputs);

/// Empty unless the loop only ever combines the variable, or its elements, with other values, by one
/// operator.
std::optional<Operator> infer_reduction(fir::DoConcurrentOp loop, Value variable);
/// `type` is a number, or the address of a descriptor of a list of numbers.
omp::DeclareReductionOp declare_reduction(FirBuilder &builder, Operator combiner, mlir::Type type);

} // namespace ferry::fortran
