// The GPU's library takes values to be only their bytes, so that it folds away. A call on any other values
// goes to the version that reads their type's table (runtime/gpu/fortran/derived_values.gpu.cpp). Where there
// is no such version, the link fails with the call's line.
#include "compiler/flang/storage.h"
#include "include/contract/fortran_types.h"

#include <flang/Optimizer/Support/InternalNames.h>
#include <mlir/Dialect/Utils/StaticValueUtils.h>

namespace ferry::fortran {
namespace {

/// These work on descriptors alone, make shallow copies on purpose, or exist only for derived types.
bool suits_any_type(llvm::StringRef routine) {
  static constexpr std::array starts{"AllocatableDeallocatePolymorphic",
                                     "AllocatableInit",
                                     "AllocatableSetBounds",
                                     "AssignPolymorphic",
                                     "ClassIs",
                                     "CopyAndUpdateDescriptor",
                                     "CopyInAssign",
                                     "CopyOutAssign",
                                     "Destroy",
                                     "ExtendsTypeOf",
                                     "Initialize",
                                     "IsAssumedSize",
                                     "IsContiguous",
                                     "Lbound",
                                     "PointerAssociate",
                                     "PointerDeallocatePolymorphic",
                                     "PointerIsAssociated",
                                     "PointerNullify",
                                     "PointerSetBounds",
                                     "SameTypeAs",
                                     "ShallowCopy",
                                     "Size",
                                     "Transfer",
                                     "Ubound",
                                     "io"};
  return llvm::any_of(starts, [routine](const char *start) { return routine.starts_with(start); });
}

/// False also if the file lacks the table.
bool has_flag(mlir::ModuleOp module, fir::RecordType type, llvm::StringRef flag) {
  auto table = module.lookupSymbol<fir::GlobalOp>(fir::NameUniquer::getTypeDescriptorName(type.getName()));
  if (!table)
    return false;
  for (fir::InsertValueOp field : table.getRegion().getOps<fir::InsertValueOp>())
    if (const auto name = llvm::dyn_cast<mlir::StringAttr>(field.getCoor()[0]); name && name == flag)
      return mlir::getConstantIntValue(field.getVal()) == 1;
  return false;
}

bool is_only_bytes(mlir::ModuleOp module, mlir::Type descriptor, bool is_new) {
  if (fir::isPolymorphicType(descriptor))
    return false;
  const auto type = llvm::dyn_cast<fir::RecordType>(element_of(descriptor));
  return !type ||
         (has_flag(module, type, "nodestructionneeded") && has_flag(module, type, "nodefinedassignment") &&
          (!is_new || has_flag(module, type, "noinitializationneeded")));
}

void choose_version(fir::CallOp call) {
  llvm::StringRef routine = call.getCallee() ? call.getCallee()->getRootReference().getValue() : "";
  if (!routine.consume_front("_FortranA") || suits_any_type(routine))
    return;
  FirBuilder builder(call);
  const bool is_plain = llvm::all_of(call.getArgs(), [&](Value argument) {
    const mlir::Type type = without_conversions(argument).getType();
    return !llvm::isa<fir::BaseBoxType>(fir::unwrapRefType(type)) ||
           is_only_bytes(builder.getModule(), type, routine.ends_with("Allocate"));
  });
  if (is_plain)
    return;
  mlir::func::FuncOp version = builder.createFunction(
      builder.place, (contract::derived_routine_prefix + routine).str(), call.getFunctionType());
  version->setAttr(fir::FIROpsDialect::getFirRuntimeAttrName(), builder.getUnitAttr());
  call.setCalleeAttr(mlir::SymbolRefAttr::get(version));
}

} // namespace

void choose_library_versions(mlir::ModuleOp module) { module.walk(choose_version); }

} // namespace ferry::fortran
