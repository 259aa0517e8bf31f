// Writes code of flang's own dialects before an operation.
#pragma once

#include "compiler/flang/steps.h"

#include <flang/Optimizer/Builder/FIRBuilder.h>
#include <flang/Optimizer/HLFIR/HLFIROps.h>

namespace ferry::fortran {

namespace arith = mlir::arith;

class FirBuilder : public fir::FirOpBuilder {
public:
  /// `where` is any operation of the module, and gives its location.
  explicit FirBuilder(mlir::Operation *where)
      : FirOpBuilder(where, fir::getKindMapping(where->getParentOfType<mlir::ModuleOp>())),
        place(where->getLoc()) {}

  template <class Op, class... Arguments> Op make(Arguments &&...arguments) {
    return Op::create(*this, place, std::forward<Arguments>(arguments)...);
  }

  Value index(std::int64_t value) { return make<arith::ConstantIndexOp>(value); }
  Value cast(mlir::Type type, Value value) { return createConvert(place, type, value); }
  Value as_index(Value value) { return cast(getIndexType(), value); }
  Value load(Value address) { return make<fir::LoadOp>(address); }
  void store(Value value, Value address) { make<fir::StoreOp>(value, address); }
  /// A variable in the frame of the function, or of the construct that will become one.
  Value variable(mlir::Type type) { return createTemporary(place, type); }
  /// Accesses through such a pointer get no aliasing tags from flang, so they may ignore the variable's type.
  Value untyped(Value address);
  /// A conversion, even to the same type, keeps flang from mapping the descriptor that an address comes from.
  Value hide_origin(mlir::Type type, Value address) { return make<fir::ConvertOp>(type, address); }
  /// Copies the operations that the value comes from, back to those that `copies` has or that are outside
  /// `construct`.
  Value recompute(Value value, mlir::IRMapping &copies, mlir::Operation *construct = nullptr);
  /// Loops from 0 to before `end`.
  void count(Value end, llvm::function_ref<void(Value)> write_body);
  void when(Value condition, llvm::function_ref<void()> write_body);
  /// The result of `write`, or an absent value if the condition is false. A null condition is true.
  Value absent_unless(Value condition, mlir::Type type, llvm::function_ref<Value()> write);

  mlir::Location place;
};

inline fir::FortranVariableOpInterface as_variable(hlfir::DeclareOp declaration) { return declaration; }

/// For a declaration in a target region, that of the same variable outside. Null if there is none.
hlfir::DeclareOp find_original(hlfir::DeclareOp in_region);
/// Null if the map is of no declared variable.
hlfir::DeclareOp find_mapped_variable(omp::MapInfoOp map);

bool is_pure(mlir::func::FuncOp procedure);
/// False for null.
bool is_assumed_size(hlfir::DeclareOp declaration);
/// Whether the value is an address, a descriptor or a string, as against a number or a shape.
bool is_variable(Value value);
/// The name that the source has for the variable.
std::string name_of(Value variable);
bool is_inside(Value value, mlir::Operation *construct);
llvm::SmallVector<mlir::OpOperand *> list_uses_in(Value value, mlir::Operation *construct);
Value without_conversions(Value value);
/// Null unless the address is a global's, or that of a member of a common block or an equivalence.
fir::AddrOfOp find_global_address(Value address);
/// Prints a warning with the operation's file and line. Only the host's job does, so that it appears once.
void warn(mlir::Operation *where, const llvm::Twine &message, const llvm::Twine &help);
[[noreturn]] void refuse(mlir::Operation *where, const llvm::Twine &message, const llvm::Twine &help);

} // namespace ferry::fortran
