// Has the host's code register its vtables with the runtime. See analysis/vtable_keys.h.
#include "compiler/passes/analysis/vtable_keys.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace ferry::passes {
namespace {

llvm::Constant *add_private(llvm::Module &module, llvm::Constant *value) {
  return new llvm::GlobalVariable(module, value->getType(), /*isConstant=*/true,
                                  llvm::GlobalValue::PrivateLinkage, value, "ferry.vtables");
}

/// A `contract::Vtable`.
llvm::Constant *describe(llvm::GlobalValue &start, std::uint64_t size, llvm::ArrayRef<llvm::Constant *> keys,
                         std::uint64_t key) {
  llvm::IRBuilder<> builder(start.getContext());
  llvm::Constant *list = keys.empty() ? llvm::ConstantPointerNull::get(builder.getPtrTy())
                                      : add_private(*start.getParent(), make_array(keys));
  return llvm::ConstantStruct::getAnon({&start, builder.getInt64(size), list, builder.getInt64(key)});
}

llvm::Constant *describe_table(llvm::GlobalVariable &table, bool has_functions) {
  llvm::IRBuilder<> builder(table.getContext());
  llvm::SmallVector<llvm::Constant *> keys;
  if (has_functions)
    for (const llvm::GlobalValue *function : list_functions_by_word(table))
      keys.push_back(builder.getInt64(function != nullptr ? key_of(*function) : 0));
  return describe(table, table.getParent()->getDataLayout().getTypeAllocSize(table.getValueType()), keys,
                  is_fortran_table(table, "dt") ? key_of_type(table) : 0);
}

/// A type's main table, and those of its components, their bounds and their initial values.
bool is_fortran_data(const llvm::GlobalVariable &variable) {
  return llvm::any_of(std::array{"dt", "c", "p", "b", "di", "dp"},
                      [&variable](const char *kind) { return is_fortran_table(variable, kind); }) &&
         !variable.getValueType()->isEmptyTy();
}

/// The C++ library's classes are left out: a program has many, and they have no GPU code.
bool is_programs_vtable(const llvm::GlobalVariable &variable) {
  llvm::StringRef name = variable.getName();
  return name.consume_front("_ZTV") && !name.starts_with("St") && !name.starts_with("NSt") &&
         !variable.isDeclarationForLinker() && llvm::isa<llvm::ConstantStruct>(variable.getInitializer());
}

/// The new function does nothing in a program that is linked without Ferry.
llvm::Function *make_registration(llvm::Module &module, const char *entry_name,
                                  llvm::ArrayRef<llvm::Value *> arguments) {
  llvm::IRBuilder<> builder(module.getContext());
  llvm::Function *function = llvm::Function::createWithDefaultAttr(
      llvm::FunctionType::get(builder.getVoidTy(), /*isVarArg=*/false), llvm::GlobalValue::InternalLinkage, 0,
      "ferry.registration", &module);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", function));
  llvm::CallInst *call = call_runtime(builder, entry_name, nullptr, arguments);
  llvm::Instruction *end = builder.CreateRetVoid();
  call->getCalledFunction()->setLinkage(llvm::GlobalValue::ExternalWeakLinkage);
  builder.SetInsertPoint(end);
  llvm::Instruction *present = llvm::SplitBlockAndInsertIfThen(
      builder.CreateIsNotNull(call->getCalledFunction()), end, /*Unreachable=*/false);
  call->moveBefore(*present->getParent(), present->getIterator());
  return function;
}

} // namespace

bool register_vtables(llvm::Module &module) {
  llvm::SmallVector<llvm::Constant *> vtables;
  for (llvm::GlobalVariable &variable : module.globals())
    if (is_programs_vtable(variable) || is_fortran_table(variable, "v"))
      vtables.push_back(describe_table(variable, /*has_functions=*/true));
    else if (is_fortran_data(variable))
      vtables.push_back(describe_table(variable, /*has_functions=*/false));
  for (llvm::Function &function : module)
    if (function.hasFnAttribute(attribute::indirect))
      vtables.push_back(describe(function, 0, {}, key_of(function)));
  if (vtables.empty())
    return false;
  // This is the earliest priority that programs may use, since their own constructors may offload.
  constexpr int priority = 101;
  const std::array<llvm::Value *, 2> arguments{
      add_private(module, make_array(vtables)),
      llvm::IRBuilder<>(module.getContext()).getInt64(vtables.size())};
  llvm::appendToGlobalCtors(module, make_registration(module, "__ferry_register_vtables", arguments),
                            priority);
  llvm::appendToGlobalDtors(module, make_registration(module, "__ferry_unregister_vtables", arguments),
                            priority);
  return true;
}

} // namespace ferry::passes
