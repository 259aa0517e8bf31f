// Flang 22 gives the host version of a deferred target region the addresses of its firstprivate scalars,
// which may have changed or ended by the time that the task runs. Here the task gets copies, behind its list
// of addresses.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "include/contract/fortran_host.h"

namespace ferry::passes {
namespace {

/// `store` puts the scalar's address in the list, which the task then gets a copy of.
void copy_value(llvm::CallInst &marker, llvm::StoreInst &store) {
  constexpr unsigned list_size_argument = 4;
  constexpr std::uint64_t slot_size = 8;
  const llvm::DataLayout &layout = marker.getModule()->getDataLayout();
  llvm::APInt offset(layout.getPointerSizeInBits(), 0);
  llvm::Value *list =
      store.getPointerOperand()->stripAndAccumulateConstantOffsets(layout, offset, /*AllowNonInbounds=*/true);
  const auto user = llvm::find_if(list->users(), llvm::IsaPred<llvm::MemCpyInst>);
  require(user != list->user_end());
  auto &copy = expect<llvm::MemCpyInst>(**user);
  llvm::Value *own_list = copy.getRawDest();
  auto &allocation =
      expect<llvm::CallInst>(*expect<llvm::LoadInst>(own_list)->getPointerOperand()->stripPointerCasts());
  const std::uint64_t size =
      expect<llvm::ConstantInt>(allocation.getArgOperand(list_size_argument))->getZExtValue();
  require(size % slot_size == 0 &&
          expect<llvm::ConstantInt>(marker.getArgOperand(1))->getZExtValue() <= slot_size);

  llvm::IRBuilder<> builder(copy.getNextNode());
  allocation.setArgOperand(list_size_argument, builder.getInt64(size + slot_size));
  llvm::Value *slot = builder.CreatePtrAdd(own_list, builder.getInt64(size));
  builder.CreateMemCpy(slot, {}, marker.getArgOperand(0), {}, marker.getArgOperand(1));
  builder.CreateStore(slot, builder.CreatePtrAdd(own_list, builder.getInt(offset)));
}

} // namespace

bool copy_task_values(llvm::Module &module) {
  const auto markers = calls_to(module, contract::task_value_marker);
  for (llvm::CallInst *marker : markers) {
    for (llvm::User *user : marker->users())
      if (auto *store = llvm::dyn_cast<llvm::StoreInst>(user))
        copy_value(*marker, *store);
    replace_instruction(*marker, marker->getArgOperand(0));
  }
  return !markers.empty();
}

} // namespace ferry::passes
