#include "compiler/passes/ir.h"

#include "compiler/unit.h"
#include "support/base/error.h"
#include "support/base/library_paths.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/TargetParser/Triple.h>

namespace ferry::passes {
namespace {

void collect_shared_variables(llvm::Value *value, SharedVariables &found) {
  if (auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(value);
      variable != nullptr && variable->getAddressSpace() == shared_space)
    found.insert(variable);
  if (auto *expression = llvm::dyn_cast<llvm::ConstantExpr>(value))
    for (llvm::Value *operand : expression->operands())
      collect_shared_variables(operand, found);
}

bool is_in_library(const llvm::DILocation &location) {
  // The compiler may have split an absolute path where it leaves the working folder.
  const llvm::StringRef name = location.getFilename();
  return is_library_source(name.starts_with("/") ? name.str() : (location.getDirectory() + "/" + name).str());
}

} // namespace

void require(bool is_known_shape) {
  if (!is_known_shape)
    fail("the compiler has written code of a form that Ferry does not know");
}

bool is_for_gpu(const llvm::Module &module) { return llvm::Triple(module.getTargetTriple()).isNVPTX(); }

bool is_for_device(const llvm::Module &module) {
  return is_for_gpu(module) || module.getModuleFlag("openmp-device") != nullptr;
}

bool is_from_flang(const llvm::Module &module) {
  const std::optional<Unit> unit = read_unit(module);
  return unit && unit->is_fortran;
}

bool is_kernel(const llvm::Function &function) {
  return !function.isDeclaration() && function.hasFnAttribute("kernel");
}

bool erase_module_flag(llvm::Module &module, llvm::StringRef key) {
  if (module.getModuleFlag(key) == nullptr)
    return false;
  llvm::SmallVector<llvm::Module::ModuleFlagEntry> flags;
  module.getModuleFlagsMetadata(flags);
  module.getModuleFlagsMetadata()->clearOperands();
  for (const auto &flag : flags)
    if (flag.Key->getString() != key)
      module.addModuleFlag(flag.Behavior, flag.Key->getString(), flag.Val);
  return true;
}

llvm::SmallVector<llvm::Function *> list_kernels(llvm::Module &module) {
  return llvm::SmallVector<llvm::Function *>(
      llvm::make_pointer_range(llvm::make_filter_range(module, is_kernel)));
}

llvm::SmallVector<llvm::Function *> list_specialized_kernels(llvm::Module &module) {
  auto kernels = list_kernels(module);
  llvm::erase_if(
      kernels, [](const llvm::Function *kernel) { return !kernel->hasFnAttribute(attribute::specialized); });
  return kernels;
}

llvm::SmallVector<llvm::CallInst *> calls_in(llvm::Function &function, llvm::StringRef callee) {
  auto calls = list_all<llvm::CallInst>(function);
  llvm::erase_if(
      calls, [callee](const llvm::CallInst *call) { return call->getCalledOperand()->getName() != callee; });
  return calls;
}

void replace_instruction(llvm::Instruction &instruction, llvm::Value *value) {
  instruction.replaceAllUsesWith(value);
  instruction.eraseFromParent();
}

void replace_calls(llvm::ArrayRef<llvm::CallInst *> calls, unsigned value) {
  for (llvm::CallInst *call : calls) {
    if (!call->use_empty())
      call->replaceAllUsesWith(llvm::ConstantInt::get(call->getType(), value));
    call->eraseFromParent();
  }
}

llvm::SmallVector<llvm::CallInst *> calls_to(llvm::Module &module, llvm::StringRef prefix) {
  llvm::SmallVector<llvm::CallInst *> calls;
  for (llvm::Function &function : module) {
    if (!function.getName().starts_with(prefix))
      continue;
    for (const llvm::Use &use : function.uses())
      if (auto *call = llvm::dyn_cast<llvm::CallInst>(use.getUser()); call != nullptr && call->isCallee(&use))
        calls.push_back(call);
  }
  return calls;
}

void add_scopes(llvm::Instruction &access, unsigned kind, llvm::ArrayRef<llvm::Metadata *> scopes) {
  access.setMetadata(kind, llvm::MDNode::concatenate(access.getMetadata(kind),
                                                     llvm::MDNode::get(access.getContext(), scopes)));
}

bool callee_has(const llvm::CallBase &call, llvm::StringRef attribute_name) {
  const llvm::Function *callee = call.getCalledFunction();
  return callee != nullptr && callee->hasFnAttribute(attribute_name);
}

llvm::CallInst *call_runtime(llvm::IRBuilderBase &builder, llvm::StringRef name, llvm::Type *result,
                             llvm::ArrayRef<llvm::Value *> arguments) {
  llvm::SmallVector<llvm::Type *> types;
  for (const llvm::Value *argument : arguments)
    types.push_back(argument->getType());
  const auto attributes = llvm::AttributeList::get(builder.getContext(), llvm::AttributeList::FunctionIndex,
                                                   {llvm::Attribute::Convergent, llvm::Attribute::NoUnwind});
  auto *type =
      llvm::FunctionType::get(result != nullptr ? result : builder.getVoidTy(), types, /*isVarArg=*/false);
  return builder.CreateCall(
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(name, type, attributes), arguments);
}

llvm::Function *add_function(llvm::Function &model, const llvm::Twine &name, llvm::Type *result,
                             llvm::ArrayRef<llvm::Type *> parameters) {
  auto *function = llvm::Function::Create(llvm::FunctionType::get(result, parameters, /*isVarArg=*/false),
                                          llvm::GlobalValue::InternalLinkage, name, model.getParent());
  for (const char *kept : {"target-cpu", "target-features"})
    if (model.hasFnAttribute(kept))
      function->addFnAttr(model.getFnAttribute(kept));
  function->setConvergent();
  function->setDoesNotThrow();
  llvm::BasicBlock::Create(model.getContext(), "", function);
  return function;
}

llvm::Function *append_parameters(llvm::Function &function, llvm::ArrayRef<llvm::Type *> more) {
  llvm::SmallVector<llvm::Type *> types(function.getFunctionType()->params());
  types.append(more.begin(), more.end());
  auto *wider =
      llvm::Function::Create(llvm::FunctionType::get(function.getReturnType(), types, function.isVarArg()),
                             llvm::GlobalValue::ExternalLinkage, "", function.getParent());
  wider->copyAttributesFrom(&function);
  wider->setLinkage(llvm::GlobalValue::InternalLinkage);
  wider->takeName(&function);
  wider->copyMetadata(&function, 0);
  wider->splice(wider->begin(), &function);
  for (llvm::Argument &parameter : function.args())
    parameter.replaceAllUsesWith(wider->getArg(parameter.getArgNo()));
  function.deleteBody();
  return wider;
}

void move_to_start(llvm::IRBuilderBase &builder, llvm::Function &function) {
  llvm::BasicBlock &entry = function.getEntryBlock();
  // A variable that came after a new branch would no longer be part of the frame.
  for (llvm::Instruction &instruction : llvm::make_early_inc_range(entry))
    if (auto *variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
        variable != nullptr && variable->isStaticAlloca() && variable != &entry.front())
      variable->moveBefore(entry, entry.begin());
  builder.SetInsertPoint(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
  llvm::DISubprogram *scope = function.getSubprogram();
  builder.SetCurrentDebugLocation(
      scope != nullptr ? llvm::DILocation::get(function.getContext(), scope->getLine(), 0, scope) : nullptr);
}

llvm::AllocaInst *add_variable(llvm::Function &function, llvm::Type *type, llvm::Align alignment) {
  llvm::IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
  llvm::AllocaInst *variable = builder.CreateAlloca(type);
  variable->setAlignment(alignment);
  return variable;
}

llvm::AllocaInst *add_bytes(llvm::Function &function, std::uint64_t size, llvm::Align alignment) {
  return add_variable(function, llvm::ArrayType::get(llvm::Type::getInt8Ty(function.getContext()), size),
                      alignment);
}

std::optional<std::uint64_t> size_of(const llvm::AllocaInst &variable) {
  const auto size = variable.getAllocationSize(variable.getDataLayout());
  return size ? std::optional(size->getFixedValue()) : std::nullopt;
}

void replace_variable(llvm::AllocaInst &variable, llvm::Value *memory) {
  for (llvm::User *user : llvm::make_early_inc_range(variable.users()))
    if (auto *marker = expect<llvm::Instruction>(user); marker->isLifetimeStartOrEnd())
      marker->eraseFromParent();
  variable.replaceAllUsesWith(memory);
  variable.eraseFromParent();
}

llvm::Constant *make_array(llvm::ArrayRef<llvm::Constant *> elements) {
  return llvm::ConstantArray::get(llvm::ArrayType::get(elements.front()->getType(), elements.size()),
                                  elements);
}

llvm::GlobalVariable *add_host_visible(llvm::Module &module, const llvm::Twine &name, llvm::Constant *value) {
  auto *variable = new llvm::GlobalVariable(module, value->getType(), /*isConstant=*/true,
                                            llvm::GlobalValue::WeakODRLinkage, value, name, nullptr,
                                            llvm::GlobalValue::NotThreadLocal, global_space);
  variable->setVisibility(llvm::GlobalValue::ProtectedVisibility);
  return variable;
}

llvm::DILocation *find_user_line(llvm::DILocation *place) {
  while (place != nullptr && is_in_library(*place))
    place = place->getInlinedAt();
  return place;
}

void pop_heap_variables_on_return(llvm::Function &function) {
  llvm::IRBuilder<> builder(function.getContext());
  move_to_start(builder, function);
  llvm::Value *mark = call_runtime(builder, "__ferry_heap_mark", builder.getPtrTy());
  for (llvm::ReturnInst *exit : list_all<llvm::ReturnInst>(function)) {
    builder.SetInsertPoint(exit->getParent(), exit->getIterator());
    call_runtime(builder, "__ferry_pop_variables", nullptr, {mark});
  }
}

llvm::CallInst *find_kernel_start(llvm::Function &kernel) {
  for (llvm::CallInst *call : list_all<llvm::CallInst>(kernel))
    if (call->getCalledOperand()->getName() == kernel_start)
      return call;
  return nullptr;
}

SharedVariables list_shared_variables(llvm::Function &function) {
  SharedVariables found;
  for (llvm::Instruction &instruction : llvm::instructions(function))
    for (llvm::Value *operand : instruction.operands())
      collect_shared_variables(operand, found);
  return found;
}

llvm::Value *compute_size(llvm::IRBuilderBase &builder, llvm::AllocaInst &variable) {
  return builder.CreateMul(
      builder.CreateZExt(variable.getArraySize(), builder.getInt64Ty()),
      builder.getInt64(variable.getDataLayout().getTypeAllocSize(variable.getAllocatedType())));
}

void erase_if_unused(llvm::GlobalValue *global) {
  if (global == nullptr)
    return;
  global->removeDeadConstantUsers();
  if (global->use_empty())
    global->eraseFromParent();
}

llvm::SmallVector<llvm::Value *> read_pointer_list(llvm::Value &list) {
  auto &array = expect<llvm::AllocaInst>(*list.stripPointerCasts());
  const llvm::DataLayout &layout = array.getDataLayout();
  llvm::SmallVector<llvm::Value *> elements(size_of(array).value() / layout.getPointerSize());
  for (llvm::StoreInst *store : list_all<llvm::StoreInst>(*array.getFunction())) {
    llvm::APInt offset(layout.getIndexTypeSizeInBits(store->getPointerOperandType()), 0);
    if (store->getPointerOperand()->stripAndAccumulateInBoundsConstantOffsets(layout, offset) != &array)
      continue;
    const std::uint64_t index = offset.getZExtValue() / layout.getPointerSize();
    require(index < elements.size());
    elements[index] = store->getValueOperand();
  }
  return elements;
}

llvm::SmallPtrSet<const llvm::Value *, 4> take_annotated(llvm::Module &module, llvm::StringRef annotation) {
  llvm::SmallPtrSet<const llvm::Value *, 4> variables;
  for (llvm::CallInst *call : calls_to(module, "llvm.var.annotation"))
    if (llvm::StringRef text;
        llvm::getConstantStringInfo(call->getArgOperand(1), text) && text == annotation) {
      variables.insert(call->getArgOperand(0)->stripPointerCasts());
      call->eraseFromParent();
    }
  return variables;
}

void refuse(const llvm::Instruction &place, const llvm::Twine &message) {
  place.getContext().diagnose(
      llvm::DiagnosticInfoUnsupported(*place.getFunction(), message, place.getDebugLoc()));
}

void reach_through_pointer(llvm::GlobalVariable &variable, llvm::GlobalVariable &pointer) {
  llvm::convertUsersOfConstantsToInstructions({&variable});
  llvm::DenseMap<llvm::Function *, llvm::Value *> addresses;
  for (llvm::Use &use : llvm::make_early_inc_range(variable.uses())) {
    auto *user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
    if (user == nullptr)
      continue;
    llvm::Value *&address = addresses[user->getFunction()];
    if (address == nullptr) {
      llvm::IRBuilder<> builder(user);
      move_to_start(builder, *user->getFunction());
      address = builder.CreateLoad(variable.getType(), &pointer);
    }
    use.set(address);
  }
}

} // namespace ferry::passes
