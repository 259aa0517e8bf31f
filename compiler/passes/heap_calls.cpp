// CUDA's heap does not tell the size of a block, and aligns to 16 bytes. In a program that needs more, as for
// `realloc`, each block gets a header. Other programs keep CUDA's blocks, whose exact bounds `--check` knows.
#include "compiler/passes/ir.h"
#include "compiler/passes/options.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {

bool choose_heap_blocks(llvm::Module &module) {
  const auto lacks = [&module](const char *name) {
    const llvm::Function *function = module.getFunction(name);
    return function != nullptr && function->isDeclaration();
  };
  const bool is_sized =
      is_built_without_lto() || llvm::any_of(std::array{"realloc", "aligned_alloc", "posix_memalign"}, lacks);
  llvm::IRBuilder<> builder(module.getContext());
  new llvm::GlobalVariable(module, builder.getInt8Ty(), /*isConstant=*/true,
                           llvm::GlobalValue::WeakODRLinkage, builder.getInt8(is_sized ? 1 : 0),
                           "__ferry_has_sized_blocks", nullptr, llvm::GlobalValue::NotThreadLocal,
                           global_space);
  for (const char *name : {"malloc", "free"})
    if (is_sized && lacks(name)) module.getFunction(name)->setName(llvm::Twine("__ferry_") + name);
  return true;
}

} // namespace ferry::passes
