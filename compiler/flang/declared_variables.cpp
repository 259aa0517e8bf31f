// Repairs what flang and LLVM do with `declare target` variables.
#include "compiler/flang/storage.h"

namespace ferry::fortran {

// Flang maps such a descriptor without setting its reference pointer. With `enter` it is on the device for
// good, while its data is still mapped by the program.
void enter_linked_descriptors(mlir::ModuleOp module) {
  for (fir::GlobalOp variable : module.getOps<fir::GlobalOp>())
    if (auto marks = llvm::cast<omp::DeclareTargetInterface>(*variable);
        marks.isDeclareTarget() && llvm::isa<fir::BaseBoxType>(variable.getType()) &&
        marks.getDeclareTargetCaptureClause() == omp::DeclareTargetCaptureClause::link)
      marks.setDeclareTarget(marks.getDeclareTargetDeviceType(), omp::DeclareTargetCaptureClause::enter,
                             /*automap=*/false);
}

// LLVM lists no variable of internal linkage among a program's offload entries. A saved local variable would
// so have no device copy, and `target update` would pass it by. Its symbol has the names of the procedure and
// its module in it, so no other file defines it.
void export_saved_variables(mlir::ModuleOp module) {
  for (LLVM::GlobalOp variable : module.getOps<LLVM::GlobalOp>())
    if (variable.getLinkage() == LLVM::Linkage::Internal &&
        llvm::cast<omp::DeclareTargetInterface>(*variable).isDeclareTarget())
      variable.setLinkage(LLVM::Linkage::External);
}

// In `target data`, LLVM attaches nothing to a descriptor that it knows for a `declare target` variable.
void hide_declared_descriptors(mlir::ModuleOp module) {
  module.walk([](omp::MapInfoOp map) {
    const auto is_in_data_region = [](omp::MapInfoOp item) {
      return llvm::any_of(item->getUsers(), llvm::IsaPred<omp::TargetDataOp>);
    };
    const auto is_data = [](Value member) {
      return member.getDefiningOp<omp::MapInfoOp>().getVarPtrPtr() != nullptr;
    };
    if (!is_in_data_region(map) || !map.getVarPtr().getDefiningOp<LLVM::AddressOfOp>() ||
        !llvm::any_of(map.getMembers(), is_data))
      return;
    Builder builder(map);
    map.getVarPtrMutable().assign(builder.element(builder.getI8Type(), map.getVarPtr(), builder.number(0)));
  });
}

} // namespace ferry::fortran
