// A fault fails all the work of a stream alike. So that the host can tell which kernel has failed, a kernel
// can write a number as it starts. See `contract::StartMark`.
#include "compiler/passes/analysis/kernel_facts.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "include/contract/preloads.h"
#include "include/contract/specialization.h"

#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ferry::passes {
namespace {

void announce_start(llvm::Function &kernel) {
  using contract::StartMark;
  llvm::IRBuilder<> builder(kernel.getContext());
  move_to_start(builder, kernel);
  llvm::Value *word = builder.CreatePtrToInt(kernel.getArg(0), builder.getInt64Ty());
  llvm::Value *number =
      builder.CreateTrunc(builder.CreateLShr(word, StartMark::address_bits), builder.getInt32Ty());
  llvm::Value *place = builder.CreateOr(
      builder.CreateIntrinsic(llvm::Intrinsic::nvvm_read_ptx_sreg_ctaid_x, {}, {}, nullptr, "block"),
      builder.CreateIntrinsic(llvm::Intrinsic::nvvm_read_ptx_sreg_tid_x, {}, {}, nullptr, "thread"));
  llvm::Value *is_wanted = builder.CreateICmpULT(builder.CreateSub(number, builder.getInt32(1)),
                                                 builder.getInt32(StartMark::last_number));
  llvm::Value *writes = builder.CreateAnd(is_wanted, builder.CreateIsNull(place));
  builder.SetInsertPoint(
      llvm::SplitBlockAndInsertIfThen(writes, builder.GetInsertPoint(), /*Unreachable=*/false));
  llvm::Value *address =
      builder.CreateAnd(word, llvm::maskTrailingOnes<std::uint64_t>(StartMark::address_bits));
  builder.CreateStore(number, builder.CreateIntToPtr(address, builder.getPtrTy(global_space)));
}

} // namespace

bool announce_kernel_starts(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function *version : list_kernels(module)) {
    llvm::StringRef name = version->getName();
    name.consume_back(contract::specialized_suffix);
    name.consume_back(contract::preloaded_suffix);
    const llvm::Function *kernel = module.getFunction(name);
    if (kernel == nullptr || !has_kernel_facts(*kernel) || read_kernel_facts(*kernel).reduction_size != 0 ||
        version->arg_empty())
      continue;
    announce_start(*version);
    changed = true;
  }
  return changed;
}

} // namespace ferry::passes
