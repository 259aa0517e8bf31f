// Writes code of MLIR's LLVM dialect before an operation.
#pragma once

#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/OpenMP/OpenMPDialect.h>
#include <mlir/IR/IRMapping.h>

namespace ferry::fortran {

namespace LLVM = mlir::LLVM; // NOLINT(readability-identifier-naming): MLIR's name
namespace omp = mlir::omp;
using mlir::Value;
using Values = llvm::SmallVector<Value>;

class Builder : public mlir::ImplicitLocOpBuilder {
public:
  explicit Builder(mlir::Operation *before) : ImplicitLocOpBuilder(before->getLoc(), before) {}

  template <class Op, class... Arguments> Op make(Arguments &&...arguments) {
    return Op::create(*this, getLoc(), std::forward<Arguments>(arguments)...);
  }

  mlir::Type pointer_type() { return LLVM::LLVMPointerType::get(getContext()); }
  Value number(std::int64_t value, unsigned bits = 64);
  Value number_like(Value model, std::int64_t value) {
    return number(value, model.getType().getIntOrFloatBitWidth());
  }
  Value null() { return make<LLVM::ZeroOp>(pointer_type()); }
  /// Sign-extends or truncates.
  Value resize(Value integer, unsigned bits);
  Value add(Value left, Value right) { return make<LLVM::AddOp>(left, right); }
  Value subtract(Value left, Value right) { return make<LLVM::SubOp>(left, right); }
  Value multiply(Value left, Value right) { return make<LLVM::MulOp>(left, right); }
  Value compare(LLVM::ICmpPredicate test, Value left, Value right) {
    return make<LLVM::ICmpOp>(test, left, right);
  }
  Value select(Value condition, Value yes, Value no) { return make<LLVM::SelectOp>(condition, yes, no); }

  /// A stack variable, which a pass later moves to the start of its function.
  Value variable(mlir::Type type);
  Value load(mlir::Type type, Value address) { return make<LLVM::LoadOp>(type, address); }
  void store(Value value, Value address) { make<LLVM::StoreOp>(value, address); }
  Value element(mlir::Type type, Value first, Value index);
  std::uint64_t size_of(mlir::Type type);

  /// Declares the function if need be. A null `result` is void.
  Value call(llvm::StringRef name, mlir::Type result, mlir::ValueRange arguments = {});
  /// Adds an internal GPU function whose body is only a return. Its source line is the builder's.
  LLVM::LLVMFuncOp add_function(llvm::StringRef purpose, mlir::Type result, mlir::TypeRange parameters,
                                llvm::ArrayRef<llvm::StringRef> attributes);

  void when(Value condition, llvm::function_ref<void()> write_body);
  /// Writes the body of a loop, and returns the values that its next round starts with.
  using WriteRound = llvm::function_ref<Values(mlir::ValueRange)>;
  void repeat(mlir::ValueRange start, llvm::function_ref<Value(mlir::ValueRange)> write_test,
              WriteRound write_round);
  /// Writes a loop from `first` to before `end`, compared as unsigned. The counter must not wrap.
  void count(Value first, Value end, Value step, llvm::function_ref<void(Value)> write_body);

  /// These put a region's code here, and return what it yields.
  Values move_here(mlir::Region &region, mlir::ValueRange arguments = {});
  Values copy_here(mlir::Region &region, mlir::ValueRange arguments, mlir::IRMapping &copies);
  Values copy_here(mlir::Region &region, mlir::ValueRange arguments) {
    mlir::IRMapping copies;
    return copy_here(region, arguments, copies);
  }

private:
  mlir::ModuleOp module() { return getInsertionBlock()->getParentOp()->getParentOfType<mlir::ModuleOp>(); }
  /// Splits the builder's block. Returns the second part, and leaves the builder at the end of the first.
  mlir::Block *split();
};

std::optional<std::int64_t> constant_of(Value value);
/// The list may be null.
mlir::ArrayAttr with_element(mlir::ArrayAttr list, mlir::Attribute element);

} // namespace ferry::fortran
