// What must happen during the translation from MLIR to LLVM's IR. Attributes of a dialect of our own are the
// way in.
#include "compiler/flang/steps.h"
#include "compiler/unit.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <mlir/Target/LLVMIR/ModuleTranslation.h>

namespace ferry::fortran {
namespace {

constexpr const char *unit_attribute = "ferry.unit";

/// In a host parallel region, flang may give no source location to the call of a target region's host
/// version. LLVM then rejects the module at the end of the translation, if it has line tables.
void locate_calls(llvm::Function &function) {
  if (llvm::DISubprogram *scope = function.getSubprogram())
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (llvm::isa<llvm::CallInst>(instruction) && !instruction.getDebugLoc())
        instruction.setDebugLoc(llvm::DILocation::get(function.getContext(), 0, 0, scope));
}

struct TranslationHooks : mlir::LLVMTranslationDialectInterface {
  using LLVMTranslationDialectInterface::LLVMTranslationDialectInterface;

  /// Runs when the operation has been translated. No parallel region has been outlined by then.
  mlir::LogicalResult amendOperation(mlir::Operation *operation, llvm::ArrayRef<llvm::Instruction *> /*made*/,
                                     mlir::NamedAttribute mark,
                                     LLVM::ModuleTranslation &translation) const override {
    if (mark.getName() == unit_attribute)
      write_unit_text(*translation.getLLVMModule(), llvm::cast<mlir::StringAttr>(mark.getValue()));
    else
      locate_calls(*translation.lookupBlock(operation->getBlock())->getParent());
    return mlir::success();
  }
};

struct FerryDialect : mlir::Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(FerryDialect)

  // NOLINTNEXTLINE(readability-identifier-naming): MLIR's name
  static llvm::StringRef getDialectNamespace() { return "ferry"; }
  explicit FerryDialect(mlir::MLIRContext *context)
      : Dialect(getDialectNamespace(), context, mlir::TypeID::get<FerryDialect>()) {
    addInterfaces<TranslationHooks>();
  }
};

} // namespace

void attach_unit_text(mlir::ModuleOp module, const std::string &text) {
  module.getContext()->getOrLoadDialect<FerryDialect>();
  module->setDiscardableAttr(unit_attribute, mlir::StringAttr::get(module.getContext(), text));
}

void locate_host_calls(mlir::ModuleOp module) {
  module.getContext()->getOrLoadDialect<FerryDialect>();
  module.walk([](omp::TargetOp target) {
    target->setDiscardableAttr("ferry.locate_calls", mlir::UnitAttr::get(target.getContext()));
  });
}

} // namespace ferry::fortran
