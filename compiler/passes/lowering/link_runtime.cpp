// Links what the module lacks of the GPU-side runtime. The passes do that, and not the linker, since they add
// calls to it after the linker has dropped what is unused.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "support/base/error.h"

#include <dlfcn.h>
#include <filesystem>
#include <llvm/ADT/StringSet.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>

namespace ferry::passes {
namespace {

/// The runtime's bitcode is found beside the plugin, since clang 22's linker cannot pass options to a plugin.
std::string runtime_file() {
  Dl_info plugin{};
  dladdr(reinterpret_cast<void *>(&runtime_file), &plugin);
  return std::filesystem::path(plugin.dli_fname).replace_filename("runtime.bc");
}

/// Two modules may have different names for one struct.
bool have_same_layout(const llvm::Type *left, const llvm::Type *right) {
  if (left == right)
    return true;
  return (left->isStructTy() || left->isFunctionTy()) && left->getTypeID() == right->getTypeID() &&
         std::ranges::equal(left->subtypes(), right->subtypes(), have_same_layout);
}

/// The passes and the flang plugin declare an entry point by the arguments that they give it. A GPU cannot
/// call a function by another type than its own.
void check_call_types(llvm::Module &module, const llvm::Module &runtime) {
  for (const llvm::CallInst *call : calls_to(module, "__ferry_")) {
    const llvm::Function *entry = runtime.getFunction(call->getCalledOperand()->getName());
    // The optimiser may have changed the type of one that has been linked before.
    const bool is_linked = !expect<llvm::Function>(call->getCalledOperand())->isDeclaration();
    if (entry != nullptr && !is_linked &&
        !have_same_layout(entry->getFunctionType(), call->getFunctionType()))
      fail("a call of {} does not have that function's type", entry->getName().str());
  }
}

} // namespace

bool link_runtime(llvm::Module &module) {
  llvm::SMDiagnostic problem;
  std::unique_ptr<llvm::Module> runtime =
      llvm::getLazyIRFileModule(runtime_file(), problem, module.getContext());
  if (runtime == nullptr)
    fail("cannot read Ferry's GPU-side runtime {}: {}", runtime_file(), problem.getMessage().str());
  check_call_types(module, *runtime);
  for (llvm::Function &function : *runtime) {
    if (function.isDeclaration())
      continue;
    function.addFnAttr(attribute::runtime);
    if (function.hasSection())
      function.addFnAttr(function.getSection());
    function.setSection("");
  }
  for (llvm::GlobalVariable &variable : runtime->globals())
    if (!variable.isDeclaration())
      variable.addAttribute(attribute::runtime);
  // The runtime's variables stay visible: all the objects of a program that is built without LTO share them.
  const auto keep_functions_private = [](llvm::Module &linked, const llvm::StringSet<> &names) {
    for (const auto &name : names)
      if (llvm::Function *function = linked.getFunction(name.getKey());
          function != nullptr && !function->isDeclaration())
        function->setLinkage(llvm::GlobalValue::InternalLinkage);
  };
  llvm::Linker::linkModules(module, std::move(runtime), llvm::Linker::LinkOnlyNeeded, keep_functions_private);
  return true;
}

} // namespace ferry::passes
