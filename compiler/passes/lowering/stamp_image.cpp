// The last pass leaves the proof, for the host runtime, that all have run.
#include "compiler/passes/analysis/call_graph.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "include/contract/stamps.h"
#include "support/base/error.h"

namespace ferry::passes {

bool stamp_image(llvm::Module &module) {
  for (const llvm::CallInst *call : calls_to(module, "__ferry_")) {
    const auto &callee = expect<llvm::Function>(*call->getCalledOperand());
    // The link explains a foreign function with its line.
    if (callee.isDeclaration() && !CallGraph::is_foreign(callee))
      fail("no pass has resolved a call of {}", callee.getName().str());
  }
  add_host_visible(module, contract::image_stamp(), llvm::IRBuilder<>(module.getContext()).getInt32(1));
  return true;
}

} // namespace ferry::passes
