#pragma once

#include "compiler/flang/accesses.h"

namespace ferry::fortran {

/// Sets of a loop's indices, or of a procedure's arguments, with a bit for each.
struct Dependence {
  /// The value is arithmetic on these.
  std::uint64_t direct = 0;
  /// It may vary with these, also through arrays, calls or the bounds of inner loops.
  std::uint64_t any = 0;

  Dependence &operator|=(Dependence other) {
    direct |= other.direct;
    any |= other.any;
    return *this;
  }
  Dependence indirectly() const { return {0, any}; }
  bool operator==(const Dependence &) const = default;
};

/// On which of those each value, and each variable's contents, depend.
class Dependences {
public:
  /// `sources` are at most 64, and are defined in `scope`.
  Dependences(mlir::Operation *scope, mlir::ValueRange sources);

  Dependence of(Value value) const { return of_values_.lookup(value); }
  /// That of its address, but a range of elements that is written counts by an end that is fixed.
  Dependence of_place(const Access &access) const;
  /// What the places of some of a callee's writes depend on. `arguments` is a set of the call's.
  std::uint64_t of_places(fir::CallOp call, std::uint64_t arguments) const;

private:
  std::uint64_t of_written(Value address) const;
  std::uint64_t of_range(Value first, Value last) const;
  void add(Dependence &known, Dependence more);
  void visit(mlir::Operation *operation);

  llvm::DenseMap<Value, Dependence> of_values_;
  llvm::DenseMap<Value, Dependence> of_contents_;
  bool has_changed_ = true;
};

/// Notes on each pure subroutine which arguments it only reads, and where it writes the others.
void summarize_writes(mlir::ModuleOp module);
/// One line, for other files.
std::string format_write_summary(mlir::func::FuncOp subroutine);
/// False if the text is something else.
bool read_write_summary(mlir::func::FuncOp declaration, llvm::StringRef text);
/// For an argument of such a call: sets of arguments. If all of one set are the same in two calls, then both
/// write some element, or there is no element that only one could write. The last set is of the second kind.
/// Empty if nothing is known.
llvm::ArrayRef<std::int64_t> list_write_sources(const Access &access);

} // namespace ferry::fortran
