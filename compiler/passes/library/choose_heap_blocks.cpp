// CUDA's heap does not tell the size of a block, and aligns to 16 bytes. In a program that needs more, as for
// `realloc`, each block gets a header. So it does if some code is not in the module. Other programs keep
// CUDA's blocks, whose exact bounds `--check` knows.
#include "compiler/passes/analysis/known_calls.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/options.h"
#include "compiler/passes/passes.h"
#include "include/contract/jobs.h"

namespace ferry::passes {

bool choose_heap_blocks(llvm::Module &module) {
  const auto lacks = [&module](const char *name) {
    const llvm::Function *function = module.getFunction(name);
    return function != nullptr && function->isDeclaration();
  };
  const bool is_sized =
      has_unseen_code() || llvm::any_of(std::array{"realloc", "aligned_alloc", "posix_memalign"}, lacks);
  const auto uses_heap = [](const llvm::Function &function) {
    return function.isDeclaration() && (is_allocation_function(function) || function.getName() == "free" ||
                                        function.getName().starts_with("_Zd"));
  };
  if (llvm::any_of(module, uses_heap))
    module.appendModuleInlineAsm(is_sized ? contract::sized_blocks_mark : contract::plain_blocks_mark);
  llvm::IRBuilder<> builder(module.getContext());
  new llvm::GlobalVariable(module, builder.getInt8Ty(), /*isConstant=*/true,
                           llvm::GlobalValue::WeakODRLinkage, builder.getInt8(is_sized ? 1 : 0),
                           "__ferry_has_sized_blocks", nullptr, llvm::GlobalValue::NotThreadLocal,
                           global_space);
  for (const char *name : {"malloc", "free"})
    if (is_sized && lacks(name))
      module.getFunction(name)->setName(llvm::Twine("__ferry_") + name);
  return true;
}

} // namespace ferry::passes
