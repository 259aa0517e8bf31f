// Lists in the image the virtual functions that the front end has marked. See analysis/vtable_keys.h.
#include "compiler/passes/analysis/bindings.h"
#include "compiler/passes/analysis/call_graph.h"
#include "compiler/passes/analysis/vtable_keys.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/options.h"
#include "compiler/passes/passes.h"
#include "include/contract/images.h"

#include <llvm/ADT/StringExtras.h>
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

bool export_virtual_functions(llvm::Module &module) {
  const auto is_marked = [](const llvm::Value *value) {
    const auto *function = llvm::dyn_cast<llvm::Function>(value);
    return function != nullptr && function->hasFnAttribute(attribute::virtual_key);
  };
  if (llvm::none_of(llvm::make_pointer_range(module), is_marked))
    return false;
  // The front end may have marked a function that is meant for the host alone. It must not break the link.
  const Functions unlinkable = CallGraph(module).reaching([](const llvm::Function &function) {
    return !is_built_without_lto() && !function.hasFnAttribute(attribute::runtime) &&
           (CallGraph::is_foreign(function) || uses_undefined_variable(function));
  });
  const bool may_be_called =
      is_built_without_lto() || module.getNamedGlobal(contract::vtable_spans_name) != nullptr;
  const Functions unneeded = has_unseen_code() ? Functions() : list_unneeded_bindings(module);
  llvm::SmallVector<llvm::Constant *> pairs;
  for (llvm::Function &function : module)
    if (is_marked(&function) && may_be_called && !unlinkable.contains(&function) &&
        !unneeded.contains(&function))
      pairs.push_back(llvm::ConstantStruct::getAnon(
          {llvm::IRBuilder<>(module.getContext())
               .getInt64(function.getFnAttributeAsParsedInteger(attribute::virtual_key)),
           &function}));
  if (!pairs.empty())
    add_host_visible(
        module, contract::virtual_functions_prefix + llvm::utohexstr(read_unit(module).value_or(Unit()).id),
        make_array(pairs));
  llvm::removeFromUsedLists(module, is_marked);
  // LTO has left the marked functions visible because they were in the list of used symbols.
  for (llvm::Function &function : module)
    if (is_marked(&function) && !function.isDeclaration() &&
        (unlinkable.contains(&function) || !has_unseen_code()))
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
  return true;
}

} // namespace ferry::passes
