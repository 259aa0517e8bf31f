#include "compiler/flang/fir_builder.h"

#include <flang/Optimizer/Support/InternalNames.h>

namespace ferry::fortran {
namespace {

std::string describe_line(mlir::Operation *operation) {
  const auto place = operation->getLoc()->findInstanceOf<mlir::FileLineColLoc>();
  return place ? (place.getFilename().getValue() + ":" + llvm::Twine(place.getLine()) + ": ").str() : "";
}

} // namespace

Value FirBuilder::untyped(Value address) { return cast(LLVM::LLVMPointerType::get(getContext()), address); }

Value FirBuilder::recompute(Value value, mlir::IRMapping &copies, mlir::Operation *construct) {
  if (!copies.contains(value) && (construct == nullptr || is_inside(value, construct))) {
    for (const Value operand : value.getDefiningOp()->getOperands())
      recompute(operand, copies, construct);
    clone(*value.getDefiningOp(), copies);
  }
  return copies.lookupOrDefault(value);
}

void FirBuilder::count(Value end, llvm::function_ref<void(Value)> write_body) {
  const Value one = index(1);
  auto loop = make<fir::DoLoopOp>(index(0), make<arith::SubIOp>(end, one), one);
  const InsertionGuard guard(*this);
  setInsertionPointToStart(loop.getBody());
  write_body(loop.getInductionVar());
}

void FirBuilder::when(Value condition, llvm::function_ref<void()> write_body) {
  genIfThen(place, condition).genThen(write_body).end();
}

Value FirBuilder::absent_unless(Value condition, mlir::Type type, llvm::function_ref<Value()> write) {
  if (!condition)
    return write();
  return genIfOp(place, type, condition, /*withElseRegion=*/true)
      .genThen([&] { make<fir::ResultOp>(write()); })
      .genElse([&] { make<fir::ResultOp>(Value(make<fir::AbsentOp>(type))); })
      .getResults()[0];
}

hlfir::DeclareOp find_original(hlfir::DeclareOp in_region) {
  for (mlir::Region *region = in_region->getParentOfType<omp::TargetOp>()->getParentRegion();
       region != nullptr; region = region->getParentRegion())
    for (hlfir::DeclareOp outer : region->getOps<hlfir::DeclareOp>())
      if (outer.getUniqName() == in_region.getUniqName())
        return outer;
  return {};
}

hlfir::DeclareOp find_mapped_variable(omp::MapInfoOp map) {
  const Value address = without_conversions(map.getVarPtr());
  auto data = address.getDefiningOp<fir::BoxAddrOp>();
  return (data ? data.getVal() : address).getDefiningOp<hlfir::DeclareOp>();
}

bool is_assumed_size(hlfir::DeclareOp declaration) {
  mlir::Operation *shape =
      declaration && declaration.getShape() ? declaration.getShape().getDefiningOp() : nullptr;
  return shape != nullptr && shape->getOperands().back().getDefiningOp<fir::AssumedSizeExtentOp>();
}

bool is_pure(mlir::func::FuncOp procedure) {
  const auto flags =
      procedure->getAttrOfType<fir::FortranProcedureFlagsEnumAttr>(fir::getFortranProcedureFlagsAttrName());
  return flags && fir::bitEnumContainsAny(flags.getValue(), fir::FortranProcedureFlagsEnum::pure);
}

bool is_variable(Value value) {
  return fir::isa_ref_type(value.getType()) || llvm::isa<fir::BaseBoxType, fir::BoxCharType>(value.getType());
}

std::string name_of(Value variable) {
  mlir::Operation *source = variable.getDefiningOp();
  if (auto declaration = llvm::dyn_cast_if_present<hlfir::DeclareOp>(source))
    return fir::NameUniquer::deconstruct(declaration.getUniqName()).second.name;
  if (auto part = llvm::dyn_cast_if_present<hlfir::DesignateOp>(source); part && part.getComponent())
    return name_of(part.getMemref()) + "%" + part.getComponent()->str();
  if (auto guard = llvm::dyn_cast_if_present<fir::IfOp>(source))
    return name_of(guard.getThenRegion().front().getTerminator()->getOperand(0));
  return source != nullptr && source->getNumOperands() != 0 ? name_of(source->getOperand(0)) : "a temporary";
}

bool is_inside(Value value, mlir::Operation *construct) {
  return construct->isAncestor(value.getParentBlock()->getParentOp());
}

llvm::SmallVector<mlir::OpOperand *> list_uses_in(Value value, mlir::Operation *construct) {
  llvm::SmallVector<mlir::OpOperand *> uses;
  for (mlir::OpOperand &use : value.getUses())
    if (construct->isProperAncestor(use.getOwner()))
      uses.push_back(&use);
  return uses;
}

Value without_conversions(Value value) {
  while (auto conversion = value.getDefiningOp<fir::ConvertOp>())
    value = conversion.getValue();
  return value;
}

fir::AddrOfOp find_global_address(Value address) {
  while (
      llvm::isa_and_present<fir::ConvertOp, fir::CoordinateOp, fir::VolatileCastOp>(address.getDefiningOp()))
    address = address.getDefiningOp()->getOperand(0);
  return address.getDefiningOp<fir::AddrOfOp>();
}

void warn(mlir::Operation *where, const llvm::Twine &message, const llvm::Twine &help) {
  if (!is_for_device(where->getParentOfType<mlir::ModuleOp>()))
    llvm::errs() << "ferry: warning: " << describe_line(where) << message << "\n  help: " << help << '\n';
}

void refuse(mlir::Operation *where, const llvm::Twine &message, const llvm::Twine &help) {
  stop_compilation(describe_line(where) + message + "\n  help: " + help);
}

} // namespace ferry::fortran
