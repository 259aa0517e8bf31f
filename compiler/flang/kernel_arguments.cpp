#include "compiler/flang/kernel_arguments.h"

#include <flang/Utils/OpenMP.h>

namespace ferry::fortran {
namespace {

/// Returns the address of a descriptor of the variable, which describes nothing if that is absent.
Value hold_descriptor(FirBuilder &builder, Storage storage, mlir::Type variable) {
  storage.is_present = {};
  const mlir::Type data = fir::unwrapRefType(variable);
  const mlir::Type descriptor = llvm::isa<fir::BaseBoxType>(data) ? data : fir::BoxType::get(data);
  return put_together(builder, builder.getRefType(descriptor), storage);
}

} // namespace

omp::MapInfoOp make_map(FirBuilder &builder, Value address, mlir::Type type, omp::ClauseMapFlags flags,
                        omp::VariableCaptureKind kind, mlir::ValueRange bounds, llvm::StringRef name) {
  omp::MapInfoOp map = Fortran::utils::openmp::createMapInfoOp(
      builder, mlir::NameLoc::get(builder.getStringAttr(name), builder.place), address, {}, name,
      Values(bounds), {}, {}, flags, kind, address.getType());
  map.setVarType(type);
  return map;
}

Value bound_bytes(FirBuilder &builder, Value offset, Value size) {
  const Value one = builder.index(1);
  const Value last = builder.make<arith::SubIOp>(builder.make<arith::AddIOp>(offset, size), one);
  return builder.make<omp::MapBoundsOp>(builder.getType<omp::MapBoundsType>(), offset, last, size, one,
                                        /*stride_in_bytes=*/false, builder.index(0));
}

Value append_map(omp::TargetOp target, omp::MapInfoOp map) {
  auto arguments = llvm::cast<omp::BlockArgOpenMPOpInterface>(*target);
  const unsigned place = arguments.getMapBlockArgsStart() + arguments.numMapBlockArgs();
  target.getMapVarsMutable().append(map.getResult());
  return target.getRegion().insertArgument(place, map.getType(), target.getLoc());
}

Value KernelArguments::pass(FirBuilder &inside, Value number) {
  if (!number)
    return number;
  if (auto constant = number.getDefiningOp<arith::ConstantOp>())
    return inside.clone(*constant)->getResult(0);
  // A kernel converts the number itself, so that it knows its range, and gets it only once.
  if (auto conversion = number.getDefiningOp<fir::ConvertOp>();
      conversion && conversion.getValue().getType().isIntOrIndex())
    return inside.cast(number.getType(), pass(inside, conversion.getValue()));
  Value &variable = passed_[number];
  if (!variable) {
    FirBuilder outside(target_);
    const mlir::Type type =
        number.getType().isIndex() || number.getType().isInteger(1) ? outside.getI64Type() : number.getType();
    const Value holder = outside.variable(type);
    outside.store(outside.cast(type, number), holder);
    const omp::MapInfoOp item = make_map(outside, holder, type, omp::ClauseMapFlags::implicit,
                                         omp::VariableCaptureKind::ByCopy, {}, name_of(number));
    variable = append_map(target_, item);
    // A kernel's parameter has eight bytes.
    if (find_fixed_size(outside.getModule(), type) > sizeof(std::uint64_t))
      pass_copy_by_address(item);
  }
  return inside.cast(number.getType(), inside.load(variable));
}

Value KernelArguments::map(const Storage &storage, mlir::Type variable, omp::ClauseMapFlags directions,
                           llvm::StringRef name) {
  FirBuilder outside(target_);
  const Value bounds = bound_bytes(outside, storage.offset, storage.size);
  const Value bytes =
      outside.hide_origin(outside.getRefType(outside.getVarLenSeqTy(outside.getI8Type())), storage.address);
  const omp::MapInfoOp item =
      make_map(outside, bytes, outside.getI8Type(), omp::ClauseMapFlags::implicit | directions,
               omp::VariableCaptureKind::ByRef, bounds, name);
  const Value mapped = append_map(target_, item);
  if (storage.dynamic_type)
    map_dynamic_components(storage, variable, directions, name);
  else
    map_components(item, element_of(variable), /*for_pointers_too=*/true);
  return mapped;
}

void KernelArguments::show_descriptor(const Storage &storage, mlir::Type variable, omp::ClauseMapFlags flags,
                                      llvm::StringRef name) {
  FirBuilder outside(target_);
  const Value bytes = outside.hide_origin(outside.getRefType(outside.getVarLenSeqTy(outside.getI8Type())),
                                          hold_descriptor(outside, storage, variable));
  append_map(target_, make_map(outside, bytes, outside.getI8Type(), omp::ClauseMapFlags::implicit | flags,
                               omp::VariableCaptureKind::ByRef,
                               bound_bytes(outside, outside.index(0), outside.index(0)), name));
}

/// The runtime finds them from a descriptor, which the kernel does not use.
void KernelArguments::map_dynamic_components(const Storage &storage, mlir::Type variable,
                                             omp::ClauseMapFlags directions, llvm::StringRef name) {
  FirBuilder outside(target_);
  const Value holder = hold_descriptor(outside, storage, variable);
  const omp::MapInfoOp item =
      make_map(outside, outside.cast(outside.getRefType(outside.getI8Type()), holder), outside.getI8Type(),
               omp::ClauseMapFlags::implicit | directions, omp::VariableCaptureKind::ByRef, {}, name);
  append_map(target_, item);
  map_described_values(item);
}

Storage KernelArguments::pass(FirBuilder &inside, const Storage &storage, Value address) {
  const auto pass_all = [&](const Values &numbers) {
    return llvm::map_to_vector(numbers, [&](Value number) { return pass(inside, number); });
  };
  Storage passed{.address = address,
                 .may_be_null = storage.may_be_null,
                 .is_present = pass(inside, storage.is_present),
                 .element_size = pass(inside, storage.element_size),
                 .dynamic_type = pass(inside, storage.dynamic_type),
                 .lower_bounds = pass_all(storage.lower_bounds),
                 .extents = pass_all(storage.extents),
                 .strides = pass_all(storage.strides)};
  measure(inside, passed);
  return passed;
}

} // namespace ferry::fortran
