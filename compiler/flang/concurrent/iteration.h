// One iteration of a `do concurrent`: a call of the outlined loop, with the iteration's own copies of
// variables.
#pragma once

#include "compiler/flang/concurrent/steps.h"
#include "compiler/flang/storage.h"

namespace ferry::fortran {

/// Moves the loop into a function of its first values, its last values, its steps and then its inputs. As
/// dummy arguments, the variables are known to flang not to overlap.
mlir::func::FuncOp outline_loop(fir::DoConcurrentOp loop, const LoopInputs &inputs);

class IterationCopies {
public:
  explicit IterationCopies(FirBuilder &builder) : builder_(builder) {}

  /// Returns the variable as the iteration is to see it.
  Value add(mlir::Type variable, const Storage &original, Locality locality);
  /// Writes what follows the iteration.
  void finish();

private:
  struct Merge {
    Storage original;
    Value own;
    Value before;
    /// For an allocatable.
    Value descriptor;
    unsigned word_size;
    bool must_keep_size = false;
  };

  /// Gives the address of the current word in one of the copies, or in the original.
  using WordIn = llvm::function_ref<Value(Value)>;

  void for_each_word(const Merge &merge, Value size, llvm::function_ref<void(WordIn)> write_body);
  Value add_copy(mlir::Type variable, const Storage &original, bool merges);
  Value add_copy_if_small(mlir::Type variable, const Storage &original);
  Value add_allocatable(mlir::Type variable, const Storage &original, Locality locality);
  void add_merge(mlir::Type variable, const Storage &original, Value own, Value before, Value descriptor);
  Value first_element_in(Value room, const Storage &original);
  Value make_room(mlir::Type variable, const Storage &original);
  void copy(Value to, Value from, const Storage &storage);
  Value start_of(Value address, const Storage &storage);

  FirBuilder &builder_;
  std::vector<Merge> merges_;
  /// The descriptors of allocatables.
  Values allocations_;
  Value stack_mark_;
};

} // namespace ferry::fortran
