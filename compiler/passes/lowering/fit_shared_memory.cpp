// A block has 48 KiB for its shared variables, and a kernel that names more does not link. Its largest
// variables are then *spilled*: each team allocates them on the device heap, and only the addresses of those
// allocations stay in shared memory.
#include "compiler/passes/analysis/call_graph.h"
#include "compiler/passes/analysis/kernel_facts.h"
#include "compiler/passes/analysis/team_variables.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/options.h"
#include "compiler/passes/passes.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ferry::passes {
namespace {

/// For each spilled variable, the shared variable that holds its address.
using Spilled = llvm::MapVector<llvm::GlobalVariable *, llvm::Constant *>;

std::uint64_t bytes_of(const llvm::GlobalVariable &variable) {
  return variable.getDataLayout().getTypeAllocSize(variable.getValueType());
}
llvm::Align alignment_of(const llvm::GlobalVariable &variable) {
  return variable.getPointerAlignment(variable.getDataLayout());
}

/// The linker gives a variable one address in all the kernels that name it, which may leave gaps in each. So
/// a kernel gets its own copy of each of the runtime's variables that none of its callees uses.
void copy_runtime_variables(llvm::Function &kernel, const SharedVariables &of_functions) {
  for (llvm::GlobalVariable *variable : list_shared_variables(kernel)) {
    if (!variable->hasAttribute(attribute::runtime) || of_functions.contains(variable))
      continue;
    llvm::convertUsersOfConstantsToInstructions({variable}, &kernel);
    llvm::Constant *copy =
        add_team_variable(kernel, variable->getValueType(), alignment_of(*variable))->stripPointerCasts();
    variable->replaceUsesWithIf(copy, [&kernel](const llvm::Use &use) {
      const auto *user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
      return user != nullptr && user->getFunction() == &kernel;
    });
  }
}

std::uint64_t room_for(const llvm::GlobalVariable &variable) {
  return bytes_of(variable) + alignment_of(variable).value() - 1;
}

/// An upper bound on the room that the variables which kernels have in common take in one kernel.
std::uint64_t room_for_common_variables(const llvm::Module &module, bool has_foreign_code) {
  // This covers all the runtime's variables. Those of other objects' own code cannot be known.
  constexpr std::uint64_t foreign_runtime = 10 * 1024;
  std::uint64_t total = has_foreign_code ? foreign_runtime : 0;
  for (const llvm::GlobalVariable &variable : module.globals())
    if (variable.getAddressSpace() == shared_space && !variable.hasLocalLinkage() &&
        variable.isConstantUsed())
      total += room_for(variable);
  return total;
}

void choose_spilled(llvm::Function &kernel, const SharedVariables &variables, bool has_foreign_code,
                    Spilled &spilled) {
  constexpr std::uint64_t capacity = 48 * 1024;
  constexpr std::uint64_t address_size = 16;
  const bool has_common =
      has_foreign_code || !llvm::all_of(variables, std::mem_fn(&llvm::GlobalVariable::hasLocalLinkage));
  std::uint64_t total =
      has_common ? room_for_common_variables(*kernel.getParent(), has_foreign_code || is_built_without_lto())
                 : 0;
  llvm::SmallVector<llvm::GlobalVariable *> movable;
  for (llvm::GlobalVariable *variable : variables) {
    if (!variable->hasLocalLinkage())
      continue;
    total += spilled.contains(variable) ? address_size : room_for(*variable);
    if (!spilled.contains(variable))
      movable.push_back(variable);
  }
  llvm::stable_sort(movable, [](const auto *a, const auto *b) { return bytes_of(*a) > bytes_of(*b); });
  for (llvm::GlobalVariable *variable : movable) {
    if (total <= capacity)
      return;
    spilled[variable] =
        add_team_variable(kernel, llvm::PointerType::get(kernel.getContext(), 0), llvm::Align(8));
    total = total - room_for(*variable) + 3 * address_size;
  }
}

/// Replaces a pointer into shared memory in one instruction, and in those that derive theirs from it.
void use_generic_address(llvm::Use &use, llvm::Value *address) {
  auto *user = expect<llvm::Instruction>(use.getUser());
  if (llvm::isa<llvm::AddrSpaceCastInst>(user)) {
    user->replaceAllUsesWith(address);
    user->eraseFromParent();
  } else if (auto *step = llvm::dyn_cast<llvm::GetElementPtrInst>(user)) {
    llvm::Value *moved = llvm::IRBuilder<>(step).CreateGEP(step->getSourceElementType(), address,
                                                           llvm::SmallVector<llvm::Value *>(step->indices()));
    while (!step->use_empty())
      use_generic_address(*step->use_begin(), moved);
    step->eraseFromParent();
  } else {
    if (!llvm::isa<llvm::LoadInst, llvm::StoreInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(user))
      refuse(*user, "this team variable does not fit in the GPU's shared memory; make it smaller");
    use.set(address);
  }
}

void load_address_at_uses(llvm::GlobalVariable &variable, llvm::Constant *slot) {
  llvm::convertUsersOfConstantsToInstructions({&variable});
  variable.removeDeadConstantUsers();
  llvm::DenseMap<llvm::Function *, llvm::Value *> addresses;
  llvm::IRBuilder<> builder(variable.getContext());
  while (!variable.use_empty()) {
    llvm::Function *function = expect<llvm::Instruction>(variable.user_back())->getFunction();
    llvm::Value *&address = addresses[function];
    if (address == nullptr) {
      move_to_start(builder, *function);
      address = builder.CreateLoad(builder.getPtrTy(), slot);
    }
    use_generic_address(*variable.use_begin(), address);
  }
}

void allocate_spilled(llvm::Function &kernel, const SharedVariables &variables, const Spilled &spilled) {
  llvm::SmallVector<std::pair<llvm::Constant *, std::uint64_t>> offsets;
  std::uint64_t size = 0;
  llvm::Align alignment(1);
  for (const auto &[variable, slot] : spilled) {
    if (!variables.contains(variable))
      continue;
    size =
        offsets.emplace_back(slot, llvm::alignTo(size, alignment_of(*variable))).second + bytes_of(*variable);
    alignment = std::max(alignment, alignment_of(*variable));
  }
  if (offsets.empty())
    return;

  llvm::IRBuilder<> builder(kernel.getContext());
  move_to_start(builder, kernel);
  llvm::Value *record = add_team_variable(
      kernel, llvm::StructType::get(builder.getPtrTy(), builder.getInt32Ty()), llvm::Align(8));
  llvm::Value *block = call_runtime(builder, "__ferry_allocate_spilled", builder.getPtrTy(),
                                    {record, builder.getInt64(size), builder.getInt64(alignment.value())});
  llvm::Value *has_block = builder.CreateIsNotNull(block);
  llvm::Instruction *barrier = call_runtime(builder, "__ferry_block_barrier", nullptr);
  builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(has_block, barrier, /*Unreachable=*/false));
  for (const auto &[slot, offset] : offsets)
    builder.CreateStore(builder.CreateConstGEP1_64(builder.getInt8Ty(), block, offset), slot);
  for (llvm::ReturnInst *exit : list_all<llvm::ReturnInst>(kernel)) {
    builder.SetInsertPoint(exit->getParent(), exit->getIterator());
    call_runtime(builder, "__ferry_release_spilled", nullptr, {record});
  }
  contract::KernelFacts facts = read_kernel_facts(kernel);
  facts.team_heap_size = std::min<std::uint64_t>(size, UINT32_MAX);
  write_kernel_facts(kernel, facts);
}

} // namespace

bool fit_shared_memory(llvm::Module &module) {
  const CallGraph graph(module);
  llvm::MapVector<llvm::Function *, SharedVariables> kernels;
  Spilled spilled;
  for (llvm::Function *kernel : list_kernels(module)) {
    bool has_foreign_code = false;
    for (llvm::Function *function : graph.reachable_from(*kernel)) {
      if (function != kernel)
        kernels[kernel].set_union(list_shared_variables(*function));
      has_foreign_code |= graph.makes_foreign_call(*function);
    }
    if (!has_foreign_code)
      copy_runtime_variables(*kernel, kernels[kernel]);
    kernels[kernel].set_union(list_shared_variables(*kernel));
    choose_spilled(*kernel, kernels[kernel], has_foreign_code, spilled);
  }
  for (const auto &[variable, slot] : spilled)
    load_address_at_uses(*variable, slot);
  for (const auto &[kernel, variables] : kernels)
    allocate_spilled(*kernel, variables, spilled);
  for (const auto &[variable, slot] : spilled)
    variable->eraseFromParent();
  return !kernels.empty();
}

} // namespace ferry::passes
