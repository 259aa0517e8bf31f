// Lets GPU code use the vtable of an object that the host has constructed. The host's code registers its
// vtables, with a *key* for each function in them, and the image lists its virtual functions by the same
// keys. From the two the host runtime makes copies of the vtables on the device, which GPU code then reads
// instead.
#include "compiler/annotations.h"
#include "compiler/passes/call_graph.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/message_writer.h"
#include "compiler/passes/options.h"
#include "compiler/passes/passes.h"
#include "runtime/device/contract.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace ferry::passes {
namespace {

/// A function that is private to its file may have the name of another file's.
std::uint64_t key_of(const llvm::GlobalValue &function) {
  const std::string name = function.getName().str() +
                           (function.hasLocalLinkage() ? function.getParent()->getSourceFileName() : "");
  return llvm::xxh3_64bits(name);
}

llvm::Constant *make_array(llvm::ArrayRef<llvm::Constant *> elements) {
  return llvm::ConstantArray::get(llvm::ArrayType::get(elements.front()->getType(), elements.size()),
                                  elements);
}

llvm::Constant *add_private(llvm::Module &module, llvm::Constant *value) {
  return new llvm::GlobalVariable(module, value->getType(), /*isConstant=*/true,
                                  llvm::GlobalValue::PrivateLinkage, value, "ferry.vtables");
}

/// A `contract::Vtable`.
llvm::Constant *describe_vtable(llvm::GlobalVariable &vtable) {
  llvm::IRBuilder<> builder(vtable.getContext());
  llvm::SmallVector<llvm::Constant *> keys;
  for (const llvm::Use &part : vtable.getInitializer()->operands())
    for (unsigned index = 0; index < part->getType()->getArrayNumElements(); ++index) {
      const auto *function =
          llvm::dyn_cast<llvm::GlobalValue>(llvm::cast<llvm::Constant>(part)->getAggregateElement(index));
      keys.push_back(builder.getInt64(
          function != nullptr && function->getValueType()->isFunctionTy() ? key_of(*function) : 0));
    }
  return llvm::ConstantStruct::getAnon(
      {&vtable, builder.getInt64(keys.size()), add_private(*vtable.getParent(), make_array(keys))});
}

/// The library's classes are left out: a program has many, and they have no GPU code.
bool is_programs_vtable(const llvm::GlobalVariable &variable) {
  llvm::StringRef name = variable.getName();
  return name.consume_front("_ZTV") && !name.starts_with("St") && !name.starts_with("NSt") &&
         !variable.isDeclarationForLinker() && llvm::isa<llvm::ConstantStruct>(variable.getInitializer());
}

/// It does nothing in a program that is linked without Ferry.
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

/// The loads from which a call's function, or a virtual base's offset, comes.
llvm::SmallVector<llvm::LoadInst *> list_vtable_loads(llvm::Instruction &instruction) {
  llvm::SmallVector<const llvm::Value *> sources;
  if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      call != nullptr && call->isIndirectCall())
    llvm::getUnderlyingObjects(call->getCalledOperand(), sources);
  if (const auto *step = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
      step != nullptr && step->getSourceElementType()->isIntegerTy(8))
    if (const auto *offset = llvm::dyn_cast<llvm::LoadInst>(step->getOperand(1));
        offset != nullptr && offset->getType()->isIntegerTy(64)) {
      // Offsets come before the word that the object points at.
      llvm::APInt place(64, 0);
      if (llvm::isa<llvm::LoadInst>(offset->getPointerOperand()->stripAndAccumulateConstantOffsets(
              step->getDataLayout(), place, /*AllowNonInbounds=*/true)) &&
          place.isNegative())
        sources.push_back(offset);
    }
  llvm::SmallVector<llvm::LoadInst *> loads;
  for (const llvm::Value *source : sources)
    if (const auto *load = llvm::dyn_cast<llvm::LoadInst>(source);
        load != nullptr && !llvm::isa<llvm::AllocaInst, llvm::GlobalValue, llvm::Argument>(
                               llvm::getUnderlyingObject(load->getPointerOperand())))
      loads.push_back(const_cast<llvm::LoadInst *>(load));
  return loads;
}

bool read_copies_of_vtables(llvm::Function &function) {
  llvm::SetVector<llvm::LoadInst *> loads;
  for (llvm::Instruction *instruction : list_all<llvm::Instruction>(function)) {
    const auto found = list_vtable_loads(*instruction);
    loads.insert(found.begin(), found.end());
    auto *call = llvm::dyn_cast<llvm::CallBase>(instruction);
    if (found.empty() || call == nullptr) continue;
    llvm::Instruction *absent = llvm::SplitBlockAndInsertIfThen(
        llvm::IRBuilder<>(call).CreateIsNull(call->getCalledOperand()), call, /*Unreachable=*/true);
    MessageWriter(*absent).fail("it called a null pointer, or a virtual function that has no GPU code; "
                                "define the object's functions in a 'declare target' region");
  }
  for (llvm::LoadInst *load : loads) {
    llvm::IRBuilder<> builder(load);
    load->setOperand(
        0, call_runtime(builder, "__ferry_find_vtable_word", builder.getPtrTy(), load->getPointerOperand()));
  }
  return !loads.empty();
}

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

bool register_vtables(llvm::Module &module) {
  llvm::SmallVector<llvm::Constant *> vtables;
  for (llvm::GlobalVariable &variable : module.globals())
    if (is_programs_vtable(variable)) vtables.push_back(describe_vtable(variable));
  if (vtables.empty()) return false;
  // The first priority that programs may use, as their constructors may offload.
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
  // Nothing reads annotations in GPU code, and they would keep these functions in programs that never call
  // them.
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

bool translate_vtable_loads(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function &function : module) changed |= read_copies_of_vtables(function);
  return changed;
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
  // LTO has left them visible because they were marked as used.
  for (llvm::Function &function : module)
    if (is_marked(&function) && unlinkable.contains(&function) && !function.isDeclaration())
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
  return true;
}

} // namespace ferry::passes
