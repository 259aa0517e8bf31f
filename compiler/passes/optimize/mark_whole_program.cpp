// In code that must stay linkable, the assembler calls its own routines, as for a division, by the general
// convention. That costs up to half as many registers again, so this tells Ferry's `ptxas` when a module
// needs no linker.
#include "compiler/passes/analysis/call_graph.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/options.h"
#include "compiler/passes/passes.h"
#include "include/contract/jobs.h"

namespace ferry::passes {
namespace {

/// Only the linker marks a kernel whose stack it cannot size, for the host to give it a larger one.
bool has_unbounded_stack(llvm::Function &function, const CallGraph &graph) {
  return !llvm::all_of(list_all<llvm::AllocaInst>(function),
                       std::mem_fn(&llvm::AllocaInst::isStaticAlloca)) ||
         llvm::any_of(list_all<llvm::CallBase>(function), [&](const llvm::CallBase *call) {
           llvm::Function *callee = call->getCalledFunction();
           return callee != nullptr
                      ? !callee->isDeclaration() && graph.reachable_from(*callee).contains(&function)
                      : !call->isInlineAsm();
         });
}

bool needs_linker(llvm::Module &module) {
  const CallGraph graph(module);
  // Dynamic shared memory is declared and never defined.
  const auto is_missing = [](const llvm::GlobalVariable &variable) {
    return variable.isDeclarationForLinker() && variable.getAddressSpace() != shared_space &&
           !variable.use_empty();
  };
  return llvm::any_of(module.globals(), is_missing) ||
         llvm::any_of(module, [&graph](llvm::Function &function) {
           return (CallGraph::is_foreign(function) && !function.use_empty()) ||
                  has_unbounded_stack(function, graph);
         });
}

} // namespace

bool mark_whole_program(llvm::Module &module) {
  if (is_built_without_lto() || needs_linker(module))
    return false;
  module.appendModuleInlineAsm(contract::whole_program_mark);
  return true;
}

} // namespace ferry::passes
