// An internal procedure reaches its host's variables through a tuple of their addresses, which flang does
// not pass to a target region. The region gets a tuple of its own, and the variables that its callees use.
#include "compiler/flang/kernel_arguments.h"

#include <map>
#include <mlir/Dialect/Utils/StaticValueUtils.h>
#include <mlir/Transforms/RegionUtils.h>

namespace ferry::fortran {
namespace {

/// By its place in the tuple, a callee's declaration of each variable that is used.
using UsedVariables = std::map<std::int64_t, hlfir::DeclareOp>;

hlfir::DeclareOp find_used_declaration(mlir::Operation *part) {
  if (auto declaration = llvm::dyn_cast<hlfir::DeclareOp>(part))
    return part->use_empty() ? hlfir::DeclareOp() : declaration;
  for (mlir::Operation *user : part->getUsers()) {
    // The data of an optional argument comes out of an `if`.
    mlir::Operation *next = llvm::isa<fir::ResultOp>(user) ? user->getParentOp() : user;
    if (const hlfir::DeclareOp declaration = find_used_declaration(next))
      return declaration;
  }
  return {};
}

void find_used_variables(fir::CallOp call, unsigned position, UsedVariables &used,
                         llvm::DenseSet<mlir::Operation *> &seen) {
  auto callee = mlir::SymbolTable::lookupNearestSymbolFrom<mlir::func::FuncOp>(call, call.getCalleeAttr());
  if (!seen.insert(callee).second)
    return;
  for (mlir::OpOperand &use : callee.getArgument(position).getUses())
    if (auto inner = llvm::dyn_cast<fir::CallOp>(use.getOwner()))
      find_used_variables(inner, use.getOperandNumber(), used, seen);
    else if (auto element = llvm::dyn_cast<fir::CoordinateOp>(use.getOwner()))
      if (const hlfir::DeclareOp declaration = find_used_declaration(element))
        used.try_emplace(mlir::getConstantIntValue(element.getCoor().front()).value(), declaration);
}

/// A variable that the region names itself has its directions from there.
omp::ClauseMapFlags choose_directions(omp::TargetOp target, hlfir::DeclareOp in_callee) {
  using Flags = omp::ClauseMapFlags;
  if (as_variable(in_callee).isIntentIn())
    return Flags::to;
  for (hlfir::DeclareOp own : target.getRegion().front().getOps<hlfir::DeclareOp>())
    if (own.getUniqName() == in_callee.getUniqName())
      return hlfir::Entity(own.getBase()).isScalar() ? Flags::to : Flags::none;
  return Flags::to | Flags::from;
}

Value find_element(FirBuilder &builder, Value tuple, std::int64_t place) {
  const mlir::Type type = llvm::cast<mlir::TupleType>(fir::unwrapRefType(tuple.getType())).getType(place);
  return builder.make<fir::CoordinateOp>(
      llvm::isa<fir::ReferenceType>(type) ? mlir::Type(fir::LLVMPointerType::get(type))
                                          : builder.getRefType(type),
      tuple, builder.createIntegerConstant(builder.place, builder.getI32Type(), place));
}

UsedVariables find_used_variables(llvm::ArrayRef<mlir::OpOperand *> uses_of_tuple) {
  UsedVariables used;
  llvm::DenseSet<mlir::Operation *> seen;
  for (mlir::OpOperand *use : uses_of_tuple) {
    auto call = llvm::dyn_cast<fir::CallOp>(use->getOwner());
    if (!call || !call.getCallee())
      refuse(use->getOwner(), "a kernel cannot pass on an internal procedure", "call it by its name");
    find_used_variables(call, use->getOperandNumber(), used, seen);
  }
  return used;
}

bool is_tuple(Value value) { return llvm::isa<mlir::TupleType>(fir::unwrapRefType(value.getType())); }

void pass_tuple(omp::TargetOp target, Value tuple) {
  const llvm::SmallVector<mlir::OpOperand *> uses = list_uses_in(tuple, target);
  const UsedVariables used = find_used_variables(uses);
  KernelArguments arguments(target);
  for (mlir::OpOperand *use : uses) {
    FirBuilder inside(use->getOwner());
    use->set(inside.variable(fir::unwrapRefType(tuple.getType())));
  }
  for (auto [place, declaration] : used) {
    FirBuilder outside(target);
    const Value variable = outside.load(find_element(outside, tuple, place));
    const Storage storage = take_apart(outside, variable, as_variable(declaration).isOptional());
    const Value address = arguments.map(storage, variable.getType(), choose_directions(target, declaration),
                                        name_of(declaration.getBase()));
    for (mlir::OpOperand *use : uses) {
      FirBuilder inside(use->getOwner());
      const Value own = put_together(inside, variable.getType(), arguments.pass(inside, storage, address));
      inside.store(own, find_element(inside, use->get(), place));
    }
  }
}

} // namespace

void pass_host_variables(omp::TargetOp target) {
  llvm::SetVector<Value> outside;
  mlir::getUsedValuesDefinedAbove(target.getRegion(), outside);
  for (const Value value : outside)
    if (is_tuple(value))
      pass_tuple(target, value);
}

void copy_host_tuple(mlir::Operation *loop) {
  const auto parameters = loop->getParentOfType<mlir::func::FuncOp>().getArguments();
  if (parameters.empty() || !is_tuple(parameters.back()))
    return;
  const Value tuple = parameters.back();
  const llvm::SmallVector<mlir::OpOperand *> uses = list_uses_in(tuple, loop);
  if (uses.empty())
    return;
  FirBuilder builder(loop);
  const Value own = builder.variable(fir::unwrapRefType(tuple.getType()));
  for (auto [place, declaration] : find_used_variables(uses)) {
    if (as_variable(declaration).isOptional())
      refuse(loop,
             "this 'do concurrent' calls an internal procedure that uses its host's optional '" +
                 name_of(declaration.getBase()) + "'",
             "pass that variable as an argument");
    builder.store(builder.load(find_element(builder, tuple, place)), find_element(builder, own, place));
  }
  for (mlir::OpOperand *use : uses)
    use->set(own);
}

} // namespace ferry::fortran
