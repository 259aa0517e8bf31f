#include "compiler/passes/analysis/bindings.h"

#include "compiler/passes/analysis/vtable_keys.h"
#include "compiler/passes/ir.h"
#include "include/contract/fortran_types.h"

#include <map>

namespace ferry::passes {
namespace {

/// Each of its nodes has a slot and a procedure's key.
constexpr const char *record_name = "ferry.bindings";

std::uint64_t read_number(const llvm::MDNode &node, unsigned place) {
  return llvm::mdconst::extract<llvm::ConstantInt>(node.getOperand(place))->getZExtValue();
}

std::map<std::uint64_t, Functions> list_by_slot(llvm::Module &module) {
  std::map<std::uint64_t, llvm::Function *> by_key;
  for (llvm::Function &function : module)
    if (function.hasFnAttribute(attribute::virtual_key) && !function.hasFnAttribute(attribute::indirect))
      by_key[function.getFnAttributeAsParsedInteger(attribute::virtual_key)] = &function;
  std::map<std::uint64_t, Functions> by_slot;
  if (const llvm::NamedMDNode *record = module.getNamedMetadata(record_name))
    for (const llvm::MDNode *binding : record->operands())
      if (const auto found = by_key.find(read_number(*binding, 1)); found != by_key.end())
        by_slot[read_number(*binding, 0)].insert(found->second);
  return by_slot;
}

/// Whether anything but other functions' code may need it.
bool is_root(const llvm::Function &function) {
  return !function.hasLocalLinkage() || !llvm::all_of(function.users(), llvm::IsaPred<llvm::Instruction>);
}

} // namespace

void record_bindings(llvm::GlobalVariable &table) {
  constexpr std::size_t words_per_slot = sizeof(contract::FortranBinding) / sizeof(void *);
  llvm::IRBuilder<> builder(table.getContext());
  const auto number = [&builder](std::uint64_t value) {
    return llvm::ConstantAsMetadata::get(builder.getInt64(value));
  };
  for (const auto &[word, procedure] : llvm::enumerate(list_functions_by_word(table)))
    if (procedure != nullptr)
      table.getParent()
          ->getOrInsertNamedMetadata(record_name)
          ->addOperand(llvm::MDNode::get(table.getContext(),
                                         {number(word / words_per_slot), number(key_of(*procedure))}));
}

Functions list_unneeded_bindings(llvm::Module &module) {
  std::map<std::uint64_t, Functions> by_slot = list_by_slot(module);
  Functions unneeded;
  for (const auto &[slot, procedures] : by_slot)
    unneeded.insert(procedures.begin(), procedures.end());
  Functions used;
  for (llvm::Function &function : module)
    if (!unneeded.contains(&function) && is_root(function))
      used.insert(&function);
  Functions found;
  for (std::size_t next = 0; next < used.size(); ++next)
    for (llvm::Instruction &instruction : llvm::instructions(*used[next])) {
      for (llvm::Value *operand : instruction.operands())
        if (auto *function = llvm::dyn_cast<llvm::Function>(operand))
          used.insert(function);
      const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call == nullptr || call->getCalledOperand()->getName() != contract::binding_lookup_entry)
        continue;
      const auto *slot = llvm::dyn_cast<llvm::ConstantInt>(call->getArgOperand(1));
      if (slot == nullptr)
        return {};
      const Functions &procedures = by_slot[slot->getZExtValue()];
      found.insert(procedures.begin(), procedures.end());
      used.insert(procedures.begin(), procedures.end());
    }
  unneeded.remove_if([&found](llvm::Function *procedure) { return found.contains(procedure); });
  return unneeded;
}

} // namespace ferry::passes
