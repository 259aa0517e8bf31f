// A launch knows where its pointer arguments point. Where that would make a kernel faster, its specialized
// version assumes that they do not overlap, and that they are aligned for the widest accesses.
//
// Alias scopes on the accesses state that the arguments do not overlap. `noalias` on a parameter would also
// let accesses pass a barrier.
#include "compiler/passes/analysis/known_calls.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/optimize/launch_program.h"
#include "compiler/passes/passes.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Local.h>

namespace ferry::passes {
namespace {

/// The first parameter points at the runtime's own memory.
bool is_hidden(const llvm::Value *object) {
  const auto *parameter = llvm::dyn_cast<llvm::Argument>(object);
  return parameter != nullptr && parameter->getArgNo() == 0;
}

/// Whether the object is memory that none of the program's arguments can point at.
bool is_kernels_own(const llvm::Value *object) {
  return llvm::isa<llvm::AllocaInst>(object) || object->getType()->getPointerAddressSpace() == shared_space ||
         is_hidden(object);
}

/// Whether the call is known not to learn of another kernel's writes. A barrier or a fence by itself learns
/// nothing: that takes an atomic or volatile read.
bool cannot_synchronise(const llvm::CallBase &call) {
  if (call.hasFnAttr(llvm::Attribute::NoSync) && !llvm::isa<llvm::IntrinsicInst>(call))
    return true;
  if (call.isInlineAsm())
    return is_arithmetic_assembly(call);
  if (!llvm::isa<llvm::IntrinsicInst>(call))
    return call.doesNotAccessMemory();
  if (is_portable_intrinsic(*call.getCalledFunction()))
    return !call.isVolatile();
  return llvm::all_of(call.args(), [](const llvm::Value *argument) {
    return !argument->getType()->isPointerTy() ||
           is_kernels_own(llvm::getUnderlyingObject(argument, /*MaxLookup=*/0));
  });
}

class ArgumentAccesses {
public:
  explicit ArgumentAccesses(llvm::Function &kernel)
      : may_see_writes_(kernel.hasFnAttribute(attribute::flushes)) {
    for (llvm::Instruction &instruction : llvm::instructions(kernel))
      note(instruction);
  }

  bool has_other_writes() const { return has_other_writes_; }

  /// Whether a load through one argument may come after a write through another.
  bool gain_from_distinctness() const {
    return llvm::any_of(arguments_,
                        [this](const auto &entry) { return is_read_after(*entry.first, entry.second); });
  }

  void assume_distinct(LaunchProgram &program) const {
    llvm::LLVMContext &context = arguments_.front().first->getContext();
    llvm::MDBuilder builder(context);
    llvm::MDNode *domain = builder.createAnonymousAliasScopeDomain("arguments");
    llvm::SmallVector<llvm::Metadata *> scopes;
    while (scopes.size() < arguments_.size())
      scopes.push_back(builder.createAnonymousAliasScope(domain));
    for (const auto &[index, entry] : llvm::enumerate(arguments_)) {
      const auto &[parameter, uses] = entry;
      program.add(uses.writes.empty() ? contract::Step::reads : contract::Step::writes, 1, {},
                  parameter->getArgNo());
      llvm::SmallVector<llvm::Metadata *> others(scopes);
      others.erase(others.begin() + index);
      for (llvm::Instruction *access : uses.plain) {
        add_scopes(*access, llvm::LLVMContext::MD_alias_scope, scopes[index]);
        add_scopes(*access, llvm::LLVMContext::MD_noalias, others);
        // The assembler may move an invariant load ahead of any store.
        if (uses.writes.empty() && !has_other_writes_ && !may_see_writes_)
          access->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(context, {}));
      }
    }
  }

private:
  struct Uses {
    /// The loads and stores that go through this argument for certain, and all that may write through it.
    llvm::SmallVector<llvm::Instruction *> plain;
    llvm::SmallVector<llvm::Instruction *> writes;
  };

  void note(llvm::Instruction &instruction) {
    if (auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
      return note_call(*call);
    if (!instruction.mayReadOrWriteMemory())
      return;
    if (!llvm::isa<llvm::LoadInst, llvm::StoreInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(
            instruction)) {
      may_see_writes_ = true;
      return;
    }
    const bool is_plain = !instruction.isAtomic() && !instruction.isVolatile();
    const bool is_own =
        note_access(instruction, instruction.getOperand(llvm::isa<llvm::StoreInst>(instruction) ? 1 : 0),
                    !llvm::isa<llvm::LoadInst>(instruction), is_plain);
    // By an atomic or volatile read, a kernel could learn that another has written what it is about to read.
    may_see_writes_ |= !is_plain && !is_own && !instruction.use_empty();
  }

  void note_call(llvm::CallBase &call) {
    may_see_writes_ |= !cannot_synchronise(call);
    if (call.isLifetimeStartOrEnd() || call.onlyReadsMemory())
      return;
    // The GPU's barriers and shuffles claim to write, so that they stay in their places.
    if (!llvm::isa<llvm::IntrinsicInst>(call) && !call.onlyAccessesInaccessibleMemOrArgMem())
      has_other_writes_ = true;
    for (const llvm::Use &argument : call.args())
      if (argument->getType()->isPointerTy() && !call.onlyReadsMemory(argument.getOperandNo()))
        note_access(call, argument, /*writes=*/true, /*is_plain=*/false);
  }

  /// Returns whether the access is to the kernel's own memory.
  bool note_access(llvm::Instruction &access, const llvm::Value *address, bool writes, bool is_plain) {
    llvm::SmallVector<const llvm::Value *> objects;
    llvm::getUnderlyingObjects(address, objects, nullptr, /*MaxLookup=*/0);
    for (const llvm::Value *object : objects) {
      if (is_kernels_own(object))
        continue;
      const auto *parameter = llvm::dyn_cast<llvm::Argument>(object);
      if (parameter == nullptr) {
        has_other_writes_ |= writes;
        continue;
      }
      if (is_plain && objects.size() == 1)
        arguments_[parameter].plain.push_back(&access);
      if (writes)
        arguments_[parameter].writes.push_back(&access);
    }
    return llvm::all_of(objects, is_kernels_own);
  }

  bool is_read_after(const llvm::Argument &written, const Uses &uses) const {
    llvm::SetVector<const llvm::BasicBlock *> later;
    llvm::DenseMap<const llvm::BasicBlock *, const llvm::Instruction *> first_writes;
    for (const llvm::Instruction *write : uses.writes) {
      first_writes.try_emplace(write->getParent(), write);
      later.insert(llvm::succ_begin(write->getParent()), llvm::succ_end(write->getParent()));
    }
    for (std::size_t next = 0; next < later.size(); ++next)
      later.insert(llvm::succ_begin(later[next]), llvm::succ_end(later[next]));
    const auto is_later_load = [&](const llvm::Instruction *access) {
      const llvm::Instruction *write = first_writes.lookup(access->getParent());
      return llvm::isa<llvm::LoadInst>(access) &&
             (later.contains(access->getParent()) || (write != nullptr && write->comesBefore(access)));
    };
    return llvm::any_of(arguments_, [&](const auto &other) {
      return other.first != &written && llvm::any_of(other.second.plain, is_later_load);
    });
  }

  llvm::MapVector<const llvm::Argument *, Uses> arguments_;
  /// The kernel may write memory that it has not reached through an argument.
  bool has_other_writes_ = false;
  /// The kernel may synchronise with other kernels, and then see their writes.
  bool may_see_writes_;
};

/// Whether an index steps over several elements at a time, which one wide access could then take together.
bool gains_from_alignment(llvm::Argument &parameter, llvm::Align widest) {
  const llvm::DataLayout &layout = parameter.getParent()->getDataLayout();
  const auto becomes_wider = [&](llvm::Value *address, llvm::Align has) {
    return llvm::getUnderlyingObject(address, /*MaxLookup=*/0) == &parameter &&
           address->stripInBoundsConstantOffsets() != &parameter &&
           std::min(llvm::getKnownAlignment(address, layout), widest) > has;
  };
  return llvm::any_of(llvm::instructions(*parameter.getParent()), [&](llvm::Instruction &instruction) {
    if (const auto *copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction))
      return becomes_wider(copy->getDest(), copy->getDestAlign().valueOrOne()) ||
             becomes_wider(copy->getSource(), copy->getSourceAlign().valueOrOne());
    llvm::Value *address = llvm::getLoadStorePointerOperand(&instruction);
    return address != nullptr && becomes_wider(address, llvm::getLoadStoreAlignment(&instruction));
  });
}

void assume_aligned(llvm::Argument &parameter, LaunchProgram &program) {
  using contract::Step;
  const llvm::Align widest(16);
  if (!parameter.getType()->isPointerTy() || is_hidden(&parameter) ||
      parameter.getParamAlign().valueOrOne() >= widest)
    return;
  llvm::Function &kernel = *parameter.getParent();
  const llvm::AttributeList before = kernel.getAttributes();
  parameter.removeAttr(llvm::Attribute::Alignment);
  parameter.addAttr(llvm::Attribute::getWithAlignment(kernel.getContext(), widest));
  if (!gains_from_alignment(parameter, widest))
    return kernel.setAttributes(before);
  program.require(program.add(Step::is_aligned, 1, program.compute(&parameter), widest.value()));
}

} // namespace

bool assume_argument_memory(llvm::Module &module) {
  const auto kernels = list_specialized_kernels(module);
  for (llvm::Function *kernel : kernels) {
    LaunchProgram program(*kernel);
    constexpr std::size_t steps_for_each_parameter = 6;
    const auto pointers = llvm::count_if(
        kernel->args(), [](const llvm::Argument &parameter) { return parameter.getType()->isPointerTy(); });
    if (program.room() < steps_for_each_parameter * pointers)
      continue;
    const ArgumentAccesses accesses(*kernel);
    if (accesses.gain_from_distinctness())
      accesses.assume_distinct(program);
    if (accesses.has_other_writes())
      program.header().obstacles |= contract::writes_through_other_pointers;
    for (llvm::Argument &parameter : kernel->args())
      assume_aligned(parameter, program);
    program.store();
  }
  return !kernels.empty();
}

} // namespace ferry::passes
