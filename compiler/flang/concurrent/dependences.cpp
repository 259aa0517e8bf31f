#include "compiler/flang/concurrent/dependences.h"

#include "compiler/flang/storage.h"

#include <mlir/Dialect/Math/IR/Math.h>

namespace ferry::fortran {
namespace {

/// Whether different operands may give the same result, as they do not in a sum, a product or an address.
bool may_repeat_values(mlir::Operation *operation) {
  return llvm::isa<arith::ArithDialect, mlir::math::MathDialect>(operation->getDialect()) &&
         !llvm::isa<arith::AddIOp, arith::SubIOp, arith::MulIOp>(operation);
}

/// A declaration or a contiguous copy only gives the variable another address.
bool reads_contents(mlir::Operation *operation) {
  return !mlir::isMemoryEffectFree(operation) && !llvm::isa<hlfir::DeclareOp, hlfir::CopyInOp>(operation);
}

/// Null unless the subscript is just the counter of a loop around it.
fir::DoLoopOp find_counting_loop(Value subscript) {
  auto load = without_conversions(subscript).getDefiningOp<fir::LoadOp>();
  if (!load)
    return {};
  for (auto loop = load->getParentOfType<fir::DoLoopOp>(); loop;
       loop = loop->getParentOfType<fir::DoLoopOp>())
    for (fir::StoreOp store : loop.getBody()->getOps<fir::StoreOp>())
      if (store.getMemref() == load.getMemref() &&
          llvm::is_contained(loop.getBody()->getArguments(), without_conversions(store.getValue())))
        return loop;
  return {};
}

} // namespace

Dependences::Dependences(mlir::Operation *scope, mlir::ValueRange sources) {
  for (const auto &[position, source] : llvm::enumerate(sources))
    of_values_[source] = {std::uint64_t{1} << position, std::uint64_t{1} << position};
  while (std::exchange(has_changed_, false))
    scope->walk<mlir::WalkOrder::PreOrder>([this](mlir::Operation *operation) { visit(operation); });
}

std::uint64_t Dependences::of_range(Value first, Value last) const {
  return of(first).any == 0 || of(last).any == 0 ? 0 : of(first).any | of(last).any;
}

std::uint64_t Dependences::of_written(Value address) const {
  auto part = address.getDefiningOp<hlfir::DesignateOp>();
  if (!part || !part.getSubstring().empty())
    return of(address).any;
  std::uint64_t sources = of(part.getMemref()).any;
  mlir::ValueRange subscripts = part.getIndices();
  for (const bool is_triplet : part.getIsTriplet()) {
    if (is_triplet)
      sources |= of_range(subscripts[0], subscripts[1]);
    else if (fir::DoLoopOp loop = find_counting_loop(subscripts.front()))
      sources |= of_range(loop.getLowerBound(), loop.getUpperBound());
    else
      sources |= of(subscripts.front()).any;
    subscripts = subscripts.drop_front(is_triplet ? 3 : 1);
  }
  return sources;
}

Dependence Dependences::of_place(const Access &access) const {
  const Dependence address = of(access.address);
  if (access.kind != Access::write)
    return address;
  const std::uint64_t written = of_written(access.address);
  return {address.direct & written, written};
}

std::uint64_t Dependences::of_places(fir::CallOp call, std::uint64_t arguments) const {
  std::uint64_t sources = 0;
  for (const auto &[position, argument] : llvm::enumerate(call.getArgs()))
    if ((arguments >> position & 1U) != 0)
      sources |= of(argument).any | of_contents_.lookup(find_whole(argument)).any;
  return sources;
}

void Dependences::add(Dependence &known, Dependence more) {
  const Dependence before = known;
  known |= more;
  has_changed_ |= known != before;
}

void Dependences::visit(mlir::Operation *operation) {
  Dependence operands;
  Dependence contents;
  for (const Value operand : operation->getOperands()) {
    operands |= of(operand);
    contents |= of_contents_.lookup(find_whole(operand));
  }
  Dependence all = operands;
  all |= contents;
  if (llvm::isa<fir::StoreOp, hlfir::AssignOp>(operation)) {
    Dependence stored =
        is_variable(operation->getOperand(0)) ? all.indirectly() : of(operation->getOperand(0));
    // A pointer's target is where the pointer has been set to.
    if (has_mutable_descriptor(operation->getOperand(1).getType()))
      stored |= of(operation->getOperand(0));
    const Value place = operation->getOperand(1);
    add(of_contents_[find_whole(place)],
        place.getDefiningOp<hlfir::DesignateOp>() ? stored.indirectly() : stored);
  } else if (auto call = llvm::dyn_cast<fir::CallOp>(operation); call && call.getNumResults() == 0) {
    for (mlir::OpOperand &argument : call->getOpOperands())
      if (is_variable(argument.get()) && classify_argument(call, argument) != Access::read)
        add(of_contents_[find_whole(argument.get())], all.indirectly());
  }
  Dependence result = operands;
  if (llvm::isa<fir::LoadOp>(operation))
    (result = operands.indirectly()) |= contents;
  else if (reads_contents(operation) || may_repeat_values(operation))
    result = all.indirectly();
  const bool leaves_region = operation->hasTrait<mlir::OpTrait::IsTerminator>();
  for (const Value value : leaves_region ? operation->getParentOp()->getResults() : operation->getResults())
    add(of_values_[value], result);
  if (llvm::isa<fir::DoLoopOp, fir::DoConcurrentLoopOp>(operation))
    for (const Value counter : operation->getRegion(0).getArguments())
      add(of_values_[counter], operands.indirectly());
}

} // namespace ferry::fortran
