// A target task gets copies of its firstprivate arrays and objects as it is created. Clang 19 and 22 give
// those only to the region's host version, and send the device the originals, which may have changed or
// ended by the time that the task runs. Here the map arrays get the addresses of the copies.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

#include <llvm/IR/Dominators.h>

namespace ferry::passes {
namespace {

/// The bits of a map type, and the members of a launch's arguments.
enum MapBit : std::uint64_t {
  pointee_bit = 0x10,
  parameter_bit = 0x20,
  private_bit = 0x80,
  literal_bit = 0x100
};
enum LaunchMember : unsigned { bases_member = 2, begins_member, sizes_member, types_member };

class TaskLaunch {
public:
  explicit TaskLaunch(llvm::CallInst &launch) : launch_(launch), builder_(&launch) {}

  bool repair() {
    const auto *types = llvm::dyn_cast_if_present<llvm::GlobalVariable>(find_member(types_member));
    // Outside a task, the arrays are the function's own.
    if (types == nullptr || !llvm::isa<llvm::LoadInst>(find_member(bases_member)->stripInBoundsOffsets()))
      return false;
    const auto *list = llvm::dyn_cast<llvm::ConstantDataArray>(types->getInitializer());
    for (unsigned item = 0; list != nullptr && item < list->getNumElements(); ++item)
      types_.push_back(list->getElementAsInteger(item));
    unsigned parameter = 0;
    for (const auto &[item, type] : llvm::enumerate(types_)) {
      if ((type & (private_bit | literal_bit | parameter_bit)) == (private_bit | parameter_bit))
        move_item(item, parameter);
      parameter += (type & parameter_bit) != 0 ? 1 : 0;
    }
    return true;
  }

private:
  llvm::Value *find_member(LaunchMember member) const {
    for (llvm::User *user : launch_.getArgOperand(launch_.arg_size() - 1)->users())
      if (auto *place = llvm::dyn_cast<llvm::GetElementPtrInst>(user);
          place != nullptr && place->getNumIndices() == 2 && place->hasOneUse() &&
          expect<llvm::ConstantInt>(place->getOperand(2))->equalsInt(member))
        return expect<llvm::StoreInst>(place->user_back())->getValueOperand();
    return nullptr;
  }

  /// Computes before the launch what the call of the host version computes after it.
  llvm::Value *compute_early(llvm::Value *value) {
    auto *instruction = llvm::dyn_cast<llvm::Instruction>(value);
    if (instruction == nullptr ||
        llvm::DominatorTree(*launch_.getFunction()).dominates(instruction, &launch_))
      return value;
    require(llvm::isa<llvm::LoadInst, llvm::GetElementPtrInst>(instruction));
    llvm::Instruction *copy = instruction->clone();
    for (llvm::Use &operand : copy->operands())
      operand.set(compute_early(operand));
    return builder_.Insert(copy);
  }

  /// Null if the region has no host version.
  llvm::Value *find_copy(unsigned parameter) {
    for (const llvm::CallInst *call : list_all<llvm::CallInst>(*launch_.getFunction()))
      if (call->getCalledOperand()->getName().starts_with(region_prefix) && parameter < call->arg_size())
        return compute_early(call->getArgOperand(parameter));
    return nullptr;
  }

  llvm::Value *element(LaunchMember array, std::size_t item) {
    return builder_.CreateConstInBoundsGEP1_64(builder_.getInt64Ty(), find_member(array), item);
  }

  /// The further items of a lambda name the places of its captures, which move with it.
  void move_item(std::size_t moved, unsigned parameter) {
    llvm::Value *copy = find_copy(parameter);
    if (copy == nullptr) {
      refuse(launch_, "a target task with a firstprivate array or object needs its host version; build "
                      "without -fopenmp-offload-mandatory");
      return;
    }
    llvm::Type *word = builder_.getInt64Ty();
    llvm::Value *original = builder_.CreateLoad(word, element(begins_member, moved));
    llvm::Value *size = builder_.CreateLoad(word, element(sizes_member, moved));
    for (const auto &[item, type] : llvm::enumerate(types_)) {
      if (item != moved && (type & (pointee_bit | literal_bit)) != (pointee_bit | literal_bit))
        continue;
      for (const LaunchMember array : {bases_member, begins_member}) {
        llvm::Value *place = element(array, item);
        llvm::Value *address = builder_.CreateLoad(builder_.getPtrTy(), place);
        llvm::Value *offset = builder_.CreateSub(builder_.CreatePtrToInt(address, word), original);
        builder_.CreateStore(builder_.CreateSelect(builder_.CreateICmpULT(offset, size),
                                                   builder_.CreateGEP(builder_.getInt8Ty(), copy, offset),
                                                   address),
                             place);
      }
    }
  }

  llvm::CallInst &launch_;
  llvm::IRBuilder<> builder_;
  llvm::SmallVector<std::uint64_t> types_;
};

} // namespace

bool use_task_copies(llvm::Module &module) {
  bool changed = false;
  if (module.getFunction("__kmpc_omp_target_task_alloc") != nullptr ||
      module.getFunction("__kmpc_omp_task_alloc") != nullptr)
    for (llvm::CallInst *launch : calls_to(module, "__tgt_target_kernel"))
      changed |= TaskLaunch(*launch).repair();
  return changed;
}

} // namespace ferry::passes
