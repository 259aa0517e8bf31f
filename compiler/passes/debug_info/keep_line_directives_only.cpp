// ptxas rejects LLVM's debug sections, and takes lines as directives. Clang has a flag for that form, and
// flang does not.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>

namespace ferry::passes {
namespace {

/// A unit's kind cannot be changed, so this is a new one.
llvm::DICompileUnit *with_directives_only(const llvm::DICompileUnit &unit) {
  return llvm::DICompileUnit::getDistinct(
      unit.getContext(), unit.getSourceLanguage(), unit.getFile(), unit.getProducer(), unit.isOptimized(),
      unit.getFlags(), unit.getRuntimeVersion(), unit.getSplitDebugFilename(),
      llvm::DICompileUnit::DebugDirectivesOnly, unit.getEnumTypes(), unit.getRetainedTypes(),
      unit.getGlobalVariables(), unit.getImportedEntities(), unit.getMacros(), unit.getDWOId(),
      unit.getSplitDebugInlining(), unit.getDebugInfoForProfiling(), unit.getNameTableKind(),
      unit.getRangesBaseAddress(), unit.getSysRoot(), unit.getSDK());
}

} // namespace

bool keep_line_directives_only(llvm::Module &module) {
  llvm::NamedMDNode *units = module.getNamedMetadata("llvm.dbg.cu");
  if (units == nullptr)
    return false;
  llvm::DebugInfoFinder finder;
  finder.processModule(module);
  bool changed = false;
  for (unsigned index = 0; index < units->getNumOperands(); ++index) {
    const auto *unit = expect<llvm::DICompileUnit>(units->getOperand(index));
    if (unit->getEmissionKind() != llvm::DICompileUnit::LineTablesOnly)
      continue;
    llvm::DICompileUnit *replacement = with_directives_only(*unit);
    for (llvm::DISubprogram *subprogram : finder.subprograms())
      if (subprogram->getUnit() == unit)
        subprogram->replaceUnit(replacement);
    units->setOperand(index, replacement);
    changed = true;
  }
  return changed;
}

} // namespace ferry::passes
