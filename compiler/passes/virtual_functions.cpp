// Lists in the image the virtual functions that the front end has marked. See vtable_keys.h.
#include "compiler/annotations.h"
#include "compiler/passes/call_graph.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/options.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/vtable_keys.h"
#include "runtime/device/contract.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace ferry::passes {
namespace {

bool uses_undefined_variable(const llvm::Function &function) {
  return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction &instruction) {
    return llvm::any_of(instruction.operands(), [](const llvm::Value *operand) {
      const auto *variable =
          operand->getType()->isPointerTy()
              ? llvm::dyn_cast<llvm::GlobalVariable>(operand->stripInBoundsConstantOffsets())
              : nullptr;
      return variable != nullptr && variable->isDeclaration() && variable->getAddressSpace() != shared_space;
    });
  });
}

} // namespace

/// Clang 22 has begun a scheme of its own, which exports the address of each mapped class's vtable. That
/// would make the link need all of the class's functions, also those that are meant for the host.
bool drop_exported_vtables(llvm::Module &module) {
  const auto is_export = [](const llvm::Constant *value) {
    const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(value);
    return variable != nullptr && variable->getName().starts_with("__omp_offloading_") &&
           variable->hasInitializer() &&
           variable->getInitializer()->stripPointerCasts()->getName().starts_with("_ZTV");
  };
  if (llvm::none_of(llvm::make_pointer_range(module.globals()), is_export)) return false;
  llvm::removeFromUsedLists(module, is_export);
  for (llvm::GlobalVariable &variable : module.globals())
    if (is_export(&variable)) variable.setLinkage(llvm::GlobalValue::InternalLinkage);
  return true;
}

bool mark_virtual_functions(llvm::Module &module) {
  llvm::GlobalVariable *annotations = module.getNamedGlobal("llvm.global.annotations");
  if (annotations == nullptr) return false;
  llvm::SmallVector<llvm::GlobalValue *> functions;
  for (const llvm::Use &use : annotations->getInitializer()->operands()) {
    const auto &entry = llvm::cast<llvm::Constant>(*use);
    if (llvm::StringRef text;
        llvm::getConstantStringInfo(entry.getOperand(1), text) && text == annotation::virtual_function)
      functions.push_back(llvm::cast<llvm::Function>(entry.getOperand(0)->stripPointerCasts()));
  }
  if (functions.empty()) return false;
  // Nothing reads annotations in GPU code, and they would keep these functions alive even when unused.
  annotations->eraseFromParent();
  // A vtable has a thunk where the object's address must be adjusted first.
  for (llvm::Function &function : module)
    if (!function.isDeclaration() &&
        llvm::any_of(std::array{"_ZTh", "_ZTv", "_ZTc"},
                     [&](const char *prefix) { return function.getName().starts_with(prefix); }))
      functions.push_back(&function);
  for (llvm::GlobalValue *function : functions)
    llvm::cast<llvm::Function>(function)->addFnAttr(attribute::virtual_key,
                                                    std::to_string(key_of(*function)));
  llvm::appendToUsed(module, functions);
  return true;
}

bool export_virtual_functions(llvm::Module &module) {
  const auto is_marked = [](const llvm::Value *value) {
    const auto *function = llvm::dyn_cast<llvm::Function>(value);
    return function != nullptr && function->hasFnAttribute(attribute::virtual_key);
  };
  if (llvm::none_of(llvm::make_pointer_range(module), is_marked)) return false;
  // The front end may have marked a function that is meant for the host alone. It must not break the link.
  const Functions unlinkable = CallGraph(module).reaching([](const llvm::Function &function) {
    return !is_built_without_lto() && !function.hasFnAttribute(attribute::runtime) &&
           (CallGraph::is_foreign(function) || uses_undefined_variable(function));
  });
  const bool may_be_called =
      is_built_without_lto() || module.getFunction("__ferry_find_vtable_word") != nullptr;
  llvm::SmallVector<llvm::Constant *> pairs;
  for (llvm::Function &function : module)
    if (is_marked(&function) && may_be_called && !unlinkable.contains(&function))
      pairs.push_back(llvm::ConstantStruct::getAnon(
          {llvm::IRBuilder<>(module.getContext())
               .getInt64(function.getFnAttributeAsParsedInteger(attribute::virtual_key)),
           &function}));
  if (!pairs.empty())
    add_host_visible(module,
                     contract::virtual_functions_prefix +
                         llvm::utohexstr(llvm::xxh3_64bits(module.getSourceFileName())),
                     make_array(pairs));
  llvm::removeFromUsedLists(module, is_marked);
  // LTO has left the marked functions visible because they were in the list of used symbols.
  for (llvm::Function &function : module)
    if (is_marked(&function) && unlinkable.contains(&function) && !function.isDeclaration())
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
  return true;
}

} // namespace ferry::passes
