#include "compiler/flang/lane_totals.h"

#include <llvm/ADT/TypeSwitch.h>

namespace ferry::fortran {
namespace {

using contract::LaneOperator;
using contract::NumberKind;

std::optional<LaneOperator> find_operator(omp::DeclareReductionOp recipe) {
  mlir::Region &combiner = recipe.getReductionRegion();
  const mlir::Type type = recipe.getType();
  if (!(type.isF32() || type.isF64() || (type.isInteger() && type.getIntOrFloatBitWidth() <= 64)) ||
      !combiner.hasOneBlock() || combiner.front().getOperations().size() != 2 ||
      !llvm::equal(combiner.front().front().getOperands(), combiner.getArguments()))
    return std::nullopt;
  return llvm::TypeSwitch<mlir::Operation *, std::optional<LaneOperator>>(&combiner.front().front())
      .Case<LLVM::AddOp, LLVM::FAddOp>([](auto) { return LaneOperator::add; })
      .Case<LLVM::MulOp, LLVM::FMulOp>([](auto) { return LaneOperator::multiply; })
      .Case<LLVM::SMinOp, LLVM::MinNumOp>([](auto) { return LaneOperator::minimum; })
      .Case<LLVM::SMaxOp, LLVM::MaxNumOp>([](auto) { return LaneOperator::maximum; })
      .Case<LLVM::AndOp>([](auto) { return LaneOperator::bit_and; })
      .Case<LLVM::OrOp>([](auto) { return LaneOperator::bit_or; })
      .Case<LLVM::XOrOp>([](auto) { return LaneOperator::bit_xor; })
      .Default([](auto) { return std::nullopt; });
}

} // namespace

bool LaneTotals::find(omp::LoopNestOp nest, llvm::ArrayRef<omp::LoopWrapperInterface> wrappers) {
  // In a composite construct, the inner one reduces the same variables again.
  mlir::Operation *construct = wrappers.front();
  const auto names = construct->getAttrOfType<mlir::ArrayAttr>("reduction_syms");
  if (!names)
    return true;
  Builder builder(&nest.getRegion().front().front());
  for (const auto &[name, variable] :
       llvm::zip_equal(names.getAsRange<mlir::SymbolRefAttr>(),
                       llvm::cast<omp::BlockArgOpenMPOpInterface>(construct).getReductionBlockArgs())) {
    const auto recipe = mlir::SymbolTable::lookupNearestSymbolFrom<omp::DeclareReductionOp>(construct, name);
    const std::optional<LaneOperator> operation = find_operator(recipe);
    if (!operation)
      return false;
    items_.push_back({recipe, *operation, builder.make<LLVM::FreezeOp>(variable)});
  }
  return true;
}

void LaneTotals::follow_clauses() {
  for (Item &item : items_) {
    item.variable = item.follower->getOperand(0);
    item.follower->erase();
  }
}

void LaneTotals::begin(Builder &builder) {
  for (Item &item : items_) {
    item.before = builder.load(item.recipe.getType(), item.variable);
    builder.store(builder.copy_here(item.recipe.getInitializerRegion(), item.before).front(), item.variable);
  }
}

void LaneTotals::combine(Builder &builder) {
  for (Item &item : items_) {
    const mlir::Type type = item.recipe.getType();
    const unsigned width = type.getIntOrFloatBitWidth();
    const NumberKind kind = type.isF32()   ? NumberKind::single_precision
                            : type.isF64() ? NumberKind::double_precision
                                           : NumberKind::signed_integer;
    const Value bits =
        builder.make<LLVM::BitcastOp>(builder.getIntegerType(width), builder.load(type, item.variable));
    const Value total =
        builder.call(contract::free_loop::total, builder.getI64Type(),
                     {builder.resize(bits, 64), builder.number(static_cast<int>(item.operation), 32),
                      builder.number(static_cast<int>(kind), 32)});
    item.total = builder.make<LLVM::BitcastOp>(type, builder.resize(total, width));
  }
}

void LaneTotals::finish(Builder &builder) {
  for (Item &item : items_)
    builder.store(builder.copy_here(item.recipe.getReductionRegion(), {item.before, item.total}).front(),
                  item.variable);
}

} // namespace ferry::fortran
