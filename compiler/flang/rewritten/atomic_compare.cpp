// `atomic compare` is an atomic update that chooses between the old value and the new one.
#include "compiler/flang/rewritten/steps.h"

namespace ferry::fortran {
namespace {

using contract::Capture;
using contract::Comparison;

omp::ClauseMemoryOrderKindAttr translate_order(mlir::MLIRContext *context, contract::AtomicOrder order) {
  using Kind = omp::ClauseMemoryOrderKind;
  constexpr std::array kinds{Kind::Relaxed, Kind::Acquire, Kind::Release, Kind::Acq_rel, Kind::Seq_cst};
  return omp::ClauseMemoryOrderKindAttr::get(context, kinds.at(static_cast<std::size_t>(order)));
}

/// Converts the two as Fortran does for an operator.
mlir::Type find_common_type(FirBuilder &builder, mlir::Type left, mlir::Type right) {
  if (llvm::isa<fir::LogicalType>(left))
    return builder.getI1Type();
  if (left.isFloat() != right.isFloat())
    return left.isFloat() ? left : right;
  return left.getIntOrFloatBitWidth() > right.getIntOrFloatBitWidth() ? left : right;
}

Value compare(FirBuilder &builder, Comparison test, Value left, Value right) {
  using OfIntegers = arith::CmpIPredicate;
  using OfReals = arith::CmpFPredicate;
  constexpr std::array of_integers{OfIntegers::eq, OfIntegers::slt, OfIntegers::sle, OfIntegers::sgt,
                                   OfIntegers::sge};
  constexpr std::array of_reals{OfReals::OEQ, OfReals::OLT, OfReals::OLE, OfReals::OGT, OfReals::OGE};
  const mlir::Type type = find_common_type(builder, left.getType(), right.getType());
  left = builder.cast(type, left);
  right = builder.cast(type, right);
  const auto place = static_cast<std::size_t>(test);
  if (type.isFloat())
    return builder.make<arith::CmpFOp>(of_reals.at(place), left, right);
  return builder.make<arith::CmpIOp>(of_integers.at(place), left, right);
}

void assign_converted(FirBuilder &builder, Value value, Value variable) {
  builder.make<hlfir::AssignOp>(builder.cast(fir::unwrapRefType(variable.getType()), value), variable);
}

} // namespace

void write_atomic_compare(fir::CallOp marker) {
  FirBuilder builder(marker);
  const Values arguments(marker.getArgOperands());
  const auto test = read_constant<Comparison>(arguments[0]);
  const auto order = read_constant<contract::AtomicOrder>(arguments[1]);
  const auto capture = read_constant<Capture>(arguments[2]);
  const Value variable = arguments[3];
  const mlir::Type type = fir::unwrapRefType(variable.getType());
  if (!type.isIntOrFloat() && !llvm::isa<fir::LogicalType>(type))
    refuse(marker, "'atomic compare' needs an integer, real or logical scalar", "use 'critical'");
  const Value expected = builder.load(arguments[4]);
  const Value desired = builder.cast(type, builder.load(arguments[5]));
  const auto choose = [&](Value now) -> Value {
    return builder.make<arith::SelectOp>(compare(builder, test, now, expected), desired, now);
  };

  const Value holder = builder.variable(type);
  const mlir::IntegerAttr no_hint;
  const omp::ClauseMemoryOrderKindAttr no_order;
  auto both = builder.make<omp::AtomicCaptureOp>(no_hint, translate_order(builder.getContext(), order));
  builder.createBlock(&both.getRegion());
  builder.make<omp::AtomicReadOp>(variable, holder, mlir::TypeAttr::get(type), no_hint, no_order);
  auto update = builder.make<omp::AtomicUpdateOp>(variable, omp::AtomicControlAttr(), no_hint, no_order);
  builder.make<omp::TerminatorOp>();
  mlir::Block *choice = builder.createBlock(&update.getRegion(), {}, type, builder.place);
  builder.make<omp::YieldOp>(choose(choice->getArgument(0)));

  builder.setInsertionPoint(marker);
  const Value before = builder.load(holder);
  const Value has_matched = compare(builder, test, before, expected);
  if (!find_expression(arguments[7]))
    assign_converted(builder, has_matched, arguments[7]);
  if (capture == Capture::on_failure)
    builder.when(builder.make<arith::XOrIOp>(has_matched, builder.createBool(builder.place, true)),
                 [&] { assign_converted(builder, before, arguments[6]); });
  else if (capture != Capture::none)
    assign_converted(builder, capture == Capture::before ? before : choose(before), arguments[6]);
}

} // namespace ferry::fortran
