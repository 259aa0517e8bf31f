// Puts the pool of include/contract/block_pool.h in front of CUDA's heap. This comes after the analyses,
// which know `malloc` and `free` by their names.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {

bool pool_heap_blocks(llvm::Module &module) {
  bool changed = false;
  for (const auto &[name, pooled] :
       {std::pair("malloc", "__ferry_take_block"), std::pair("free", "__ferry_return_block")}) {
    llvm::Function *function = module.getFunction(name);
    if (function == nullptr || !function->isDeclaration() || module.getFunction(pooled) != nullptr)
      continue;
    function->setName(pooled);
    changed = true;
  }
  return changed;
}

} // namespace ferry::passes
