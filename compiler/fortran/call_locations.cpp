// In a host parallel region, flang may give no source location to the call of a target region's host version.
// LLVM then rejects the module, if it has line tables. It does so at the end of the translation from MLIR, so
// the repair must run during that. An attribute of a dialect of our own is the way in.
#include "compiler/fortran/steps.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <mlir/Target/LLVMIR/ModuleTranslation.h>

namespace ferry::fortran {
namespace {

struct CallLocator : mlir::LLVMTranslationDialectInterface {
  using LLVMTranslationDialectInterface::LLVMTranslationDialectInterface;

  /// Runs when the target construct has been translated. No parallel region has been outlined by then.
  mlir::LogicalResult amendOperation(mlir::Operation *target, llvm::ArrayRef<llvm::Instruction *> /*made*/,
                                     mlir::NamedAttribute /*mark*/,
                                     LLVM::ModuleTranslation &translation) const override {
    llvm::Function *function = translation.lookupBlock(target->getBlock())->getParent();
    if (llvm::DISubprogram *scope = function->getSubprogram())
      for (llvm::Instruction &instruction : llvm::instructions(function))
        if (llvm::isa<llvm::CallInst>(instruction) && !instruction.getDebugLoc())
          instruction.setDebugLoc(llvm::DILocation::get(function->getContext(), 0, 0, scope));
    return mlir::success();
  }
};

struct FerryDialect : mlir::Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(FerryDialect)

  // NOLINTNEXTLINE(readability-identifier-naming): MLIR's name
  static llvm::StringRef getDialectNamespace() { return "ferry"; }
  explicit FerryDialect(mlir::MLIRContext *context)
      : Dialect(getDialectNamespace(), context, mlir::TypeID::get<FerryDialect>()) {
    addInterfaces<CallLocator>();
  }
};

} // namespace

void locate_host_calls(mlir::ModuleOp module) {
  module.getContext()->getOrLoadDialect<FerryDialect>();
  module.walk([](omp::TargetOp target) {
    target->setDiscardableAttr("ferry.locate_calls", mlir::UnitAttr::get(target.getContext()));
  });
}

} // namespace ferry::fortran
