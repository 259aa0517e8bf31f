// The operators of a `do concurrent`'s reductions: how a body spells them, and how OpenMP carries them out.
#include "compiler/flang/accesses.h"
#include "compiler/flang/concurrent/steps.h"
#include "compiler/flang/storage.h"

namespace ferry::fortran {
namespace {

/// `max` and `min` are a comparison and a choice between its operands.
std::optional<Operator> match_extremum(arith::SelectOp choice) {
  mlir::Operation *test = choice.getCondition().getDefiningOp();
  if (!llvm::isa_and_present<arith::CmpIOp, arith::CmpFOp>(test) ||
      test->getOperand(0) != choice.getTrueValue() || test->getOperand(1) != choice.getFalseValue())
    return std::nullopt;
  const llvm::StringRef relation = llvm::isa<arith::CmpIOp>(test)
                                       ? stringifyEnum(llvm::cast<arith::CmpIOp>(test).getPredicate())
                                       : stringifyEnum(llvm::cast<arith::CmpFOp>(test).getPredicate());
  if (relation == "sgt" || relation == "ogt")
    return Operator::MAX;
  return relation == "slt" || relation == "olt" ? std::optional(Operator::MIN) : std::nullopt;
}

/// The operator by which `step` takes `total` on.
std::optional<Operator> match_operator(mlir::Operation *step, Value total) {
  const bool is_logical = total.getType().isInteger(1);
  if (llvm::count(step->getOperands(), total) != 1)
    return std::nullopt;
  if (llvm::isa<arith::AddIOp, arith::AddFOp, fir::AddcOp>(step) ||
      (llvm::isa<arith::SubIOp, arith::SubFOp, fir::SubcOp>(step) && step->getOperand(0) == total))
    return Operator::Add;
  if (llvm::isa<arith::MulIOp, arith::MulFOp, fir::MulcOp>(step))
    return Operator::Multiply;
  if (llvm::isa<arith::AndIOp>(step))
    return is_logical ? Operator::AND : Operator::IAND;
  if (llvm::isa<arith::OrIOp>(step))
    return is_logical ? Operator::OR : Operator::IOR;
  if (llvm::isa<arith::XOrIOp>(step) && !is_logical)
    return Operator::IEOR;
  if (auto test = llvm::dyn_cast<arith::CmpIOp>(step); test && is_logical)
    return test.getPredicate() == arith::CmpIPredicate::eq ? Operator::EQV : Operator::NEQV;
  auto choice = llvm::dyn_cast<arith::SelectOp>(step);
  return choice ? match_extremum(choice) : std::nullopt;
}

/// Whether the two are the same expression.
bool is_same_place(Value left, Value right) {
  mlir::Operation *first = left.getDefiningOp();
  mlir::Operation *second = right.getDefiningOp();
  if (left == right)
    return true;
  return first != nullptr && second != nullptr && first->getName() == second->getName() &&
         first->getNumRegions() == 0 && !llvm::isa<hlfir::DeclareOp, fir::AllocaOp>(first) &&
         first->getAttrDictionary() == second->getAttrDictionary() &&
         llvm::equal(first->getOperands(), second->getOperands(), is_same_place);
}

/// Follows a loaded total to the assignment that stores it again. Null if it has another use on the way.
mlir::Operation *follow_total(Value total, Value scalar, std::optional<Operator> &combiner) {
  auto users = llvm::to_vector(total.getUsers());
  if (users.size() == 2 && llvm::isa<arith::SelectOp>(users[1]))
    std::swap(users[0], users[1]);
  if (auto choice = users.size() == 2 ? llvm::dyn_cast<arith::SelectOp>(users[0]) : arith::SelectOp();
      choice && choice.getCondition().getDefiningOp() == users[1] && users[1]->hasOneUse())
    users.pop_back();
  if (users.size() != 1)
    return nullptr;
  mlir::Operation *step = users.front();
  if (llvm::isa<hlfir::AssignOp>(step))
    return is_same_place(step->getOperand(1), scalar) ? step : nullptr;
  const bool is_logical = llvm::isa<fir::LogicalType>(fir::unwrapRefType(scalar.getType()));
  if (llvm::isa<hlfir::NoReassocOp>(step) || (llvm::isa<fir::ConvertOp>(step) && is_logical))
    return follow_total(step->getResult(0), scalar, combiner);
  const std::optional<Operator> own = match_operator(step, total);
  if (!own || *own != combiner.value_or(*own))
    return nullptr;
  combiner = own;
  return follow_total(step->getResult(0), scalar, combiner);
}

Value make_identity(FirBuilder &builder, Operator combiner, mlir::Type type) {
  if (llvm::isa<fir::LogicalType>(type))
    return builder.cast(
        type, builder.createBool(builder.place, combiner == Operator::AND || combiner == Operator::EQV));
  const bool is_extremum = combiner == Operator::MAX || combiner == Operator::MIN;
  if (auto real = llvm::dyn_cast<mlir::FloatType>(type); real && is_extremum)
    return builder.createRealConstant(
        builder.place, type, llvm::APFloat::getInf(real.getFloatSemantics(), combiner == Operator::MAX));
  if (is_extremum) {
    const unsigned bits = type.getIntOrFloatBitWidth();
    const llvm::APInt limit = combiner == Operator::MAX ? llvm::APInt::getSignedMinValue(bits)
                                                        : llvm::APInt::getSignedMaxValue(bits);
    return builder.make<arith::ConstantOp>(builder.getIntegerAttr(type, limit));
  }
  const int number = combiner == Operator::IAND ? -1 : combiner == Operator::Multiply ? 1 : 0;
  return builder.convertWithSemantics(builder.place, type, builder.make<arith::ConstantIntOp>(number, 64));
}

template <class ForInteger, class ForReal, class ForComplex = ForReal>
Value calculate(FirBuilder &builder, Value left, Value right) {
  if (left.getType().isInteger())
    return builder.make<ForInteger>(left, right);
  return fir::isa_complex(left.getType()) ? Value(builder.make<ForComplex>(left, right))
                                          : builder.make<ForReal>(left, right);
}

Value combine(FirBuilder &builder, Operator combiner, Value left, Value right) {
  if (const mlir::Type type = left.getType(); llvm::isa<fir::LogicalType>(type))
    return builder.cast(type, combine(builder, combiner, builder.cast(builder.getI1Type(), left),
                                      builder.cast(builder.getI1Type(), right)));
  switch (combiner) {
  case Operator::Add: return calculate<arith::AddIOp, arith::AddFOp, fir::AddcOp>(builder, left, right);
  case Operator::Multiply: return calculate<arith::MulIOp, arith::MulFOp, fir::MulcOp>(builder, left, right);
  case Operator::MAX: return calculate<arith::MaxSIOp, arith::MaxNumFOp>(builder, left, right);
  case Operator::MIN: return calculate<arith::MinSIOp, arith::MinNumFOp>(builder, left, right);
  case Operator::AND:
  case Operator::IAND: return builder.make<arith::AndIOp>(left, right);
  case Operator::OR:
  case Operator::IOR: return builder.make<arith::OrIOp>(left, right);
  case Operator::EQV: return builder.make<arith::CmpIOp>(arith::CmpIPredicate::eq, left, right);
  default: return builder.make<arith::XOrIOp>(left, right);
  }
}

/// Starts one of a recipe's regions, and returns its arguments.
Values begin_region(FirBuilder &builder, mlir::Region &region, mlir::Type type, unsigned count) {
  builder.createBlock(&region);
  Values arguments;
  while (arguments.size() < count)
    arguments.push_back(region.addArgument(type, builder.place));
  return arguments;
}

void write_list_recipe(FirBuilder &builder, omp::DeclareReductionOp recipe, Operator combiner) {
  const mlir::Type type = recipe.getType();
  const auto descriptor = llvm::cast<fir::BoxType>(fir::unwrapRefType(type));
  const auto list = llvm::cast<fir::SequenceType>(descriptor.getEleTy());
  const auto length_of = [&](Value holder) -> Value {
    return list.hasDynamicExtents()
               ? builder.make<fir::BoxDimsOp>(builder.load(holder), builder.index(0)).getExtent()
               : builder.index(list.getShape().front());
  };
  const auto data_of = [&](Value holder) -> Value {
    return builder.make<fir::BoxAddrOp>(builder.load(holder));
  };
  const auto element = [&](Value data, Value place) -> Value {
    return builder.make<fir::CoordinateOp>(builder.getRefType(list.getEleTy()), data, place);
  };
  recipe.setByrefElementType(list);
  begin_region(builder, recipe.getAllocRegion(), type, 0);
  builder.make<omp::YieldOp>(Value(builder.make<fir::AllocaOp>(descriptor)));

  Values holders = begin_region(builder, recipe.getInitializerRegion(), type, 2);
  const Value length = length_of(holders[0]);
  const Value own =
      builder.make<fir::AllocMemOp>(list, Values(), list.hasDynamicExtents() ? Values{length} : Values());
  builder.count(length, [&](Value place) {
    builder.store(make_identity(builder, combiner, list.getEleTy()), element(own, place));
  });
  builder.store(builder.make<fir::EmboxOp>(descriptor, own, builder.make<fir::ShapeOp>(length)), holders[1]);
  builder.make<omp::YieldOp>(holders[1]);

  holders = begin_region(builder, recipe.getReductionRegion(), type, 2);
  const Value totals = data_of(holders[0]);
  const Value parts = data_of(holders[1]);
  builder.count(length_of(holders[0]), [&](Value place) {
    const Value total = element(totals, place);
    builder.store(combine(builder, combiner, builder.load(total), builder.load(element(parts, place))),
                  total);
  });
  builder.make<omp::YieldOp>(holders[0]);

  holders = begin_region(builder, recipe.getCleanupRegion(), type, 1);
  builder.make<fir::FreeMemOp>(builder.cast(own.getType(), data_of(holders[0])));
  builder.make<omp::YieldOp>();

  holders = begin_region(builder, recipe.getDataPtrPtrRegion(), type, 1);
  builder.make<omp::YieldOp>(Value(builder.make<fir::BoxOffsetOp>(holders[0], fir::BoxFieldAttr::base_addr)));
}

} // namespace

std::optional<Operator> infer_reduction(fir::DoConcurrentOp loop, Value variable) {
  const llvm::SmallVector<Access> accesses = list_accesses(variable, loop);
  std::optional<Operator> combiner;
  llvm::DenseSet<mlir::Operation *> updates;
  for (const Access &access : accesses) {
    if (updates.contains(access.operation))
      continue;
    auto load = llvm::dyn_cast<fir::LoadOp>(access.operation);
    mlir::Operation *update = load && load.getType() == element_of(variable.getType())
                                  ? follow_total(load, access.address, combiner)
                                  : nullptr;
    if (update == nullptr || !updates.insert(update).second)
      return std::nullopt;
  }
  return combiner;
}

omp::DeclareReductionOp declare_reduction(FirBuilder &builder, Operator combiner, mlir::Type type) {
  const mlir::OpBuilder::InsertionGuard guard(builder);
  const std::string name = fir::getTypeAsString(type, builder.getKindMap(),
                                                "ferry_" + fir::stringifyReduceOperationEnum(combiner));
  mlir::ModuleOp module = builder.getModule();
  if (auto known = module.lookupSymbol<omp::DeclareReductionOp>(name))
    return known;
  builder.setInsertionPointToStart(module.getBody());
  auto recipe = builder.make<omp::DeclareReductionOp>(name, type, mlir::TypeAttr());
  if (fir::isa_ref_type(type)) {
    write_list_recipe(builder, recipe, combiner);
    return recipe;
  }
  begin_region(builder, recipe.getInitializerRegion(), type, 1);
  builder.make<omp::YieldOp>(make_identity(builder, combiner, type));
  const Values sides = begin_region(builder, recipe.getReductionRegion(), type, 2);
  builder.make<omp::YieldOp>(combine(builder, combiner, sides[0], sides[1]));
  return recipe;
}

} // namespace ferry::fortran
