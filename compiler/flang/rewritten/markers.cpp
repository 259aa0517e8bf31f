#include "compiler/flang/rewritten/steps.h"
#include "include/contract/attributes.h"

namespace ferry::fortran {
namespace {

Notes list_notes(llvm::StringRef text, llvm::StringRef kind) {
  Notes notes;
  for (llvm::StringRef line : llvm::split(text, '\n'))
    if (line.consume_front(contract::note_prefix) && line.consume_front(kind))
      line.split(notes.emplace_back(), ' ', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  return notes;
}

void replace_markers(mlir::ModuleOp module, llvm::StringRef marker, void (*write)(fir::CallOp)) {
  const std::string prefix = ("_QP" + marker).str();
  llvm::SmallVector<fir::CallOp> calls;
  module.walk([&](fir::CallOp call) {
    if (call.getCallee() && call.getCallee()->getRootReference().getValue().starts_with(prefix))
      calls.push_back(call);
  });
  for (fir::CallOp call : calls) {
    write(call);
    call.erase();
  }
}

} // namespace

void finish_rewrites(mlir::ModuleOp module, llvm::StringRef text) {
  replace_markers(module, contract::marker::last_value, store_last_value);
  replace_markers(module, contract::marker::atomic_compare, write_atomic_compare);
  replace_markers(module, contract::marker::reduction, add_declared_reduction);
  choose_variants(module, list_notes(text, contract::note::variant));
}

void mark_indirect_procedures(mlir::ModuleOp module, llvm::StringRef text) {
  if (list_notes(text, contract::note::indirect).empty())
    return;
  for (LLVM::LLVMFuncOp procedure : module.getOps<LLVM::LLVMFuncOp>()) {
    if (procedure.isExternal() || procedure.getLinkage() != LLVM::Linkage::External ||
        !llvm::cast<omp::DeclareTargetInterface>(*procedure).isDeclareTarget())
      continue;
    procedure.setPassthroughAttr(
        with_element(procedure.getPassthroughAttr(),
                     mlir::StringAttr::get(module.getContext(), passes::attribute::indirect)));
  }
}

} // namespace ferry::fortran
