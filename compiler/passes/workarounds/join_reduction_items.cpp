// Clang 19 and 22 reach all of a reduction's parts of one array from the private copy of one. Here the copies
// become one variable, in which they lie as in the array.
#include "compiler/passes/analysis/annotations.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "include/contract/annotations.h"

#include <llvm/Analysis/ValueTracking.h>
#include <map>

namespace ferry::passes {
namespace {

/// The copies by their offsets.
using Parts = std::map<std::uint64_t, llvm::AllocaInst *>;

void join(const Parts &parts) {
  const std::uint64_t first = parts.begin()->first;
  std::uint64_t size = 0;
  llvm::Align alignment;
  for (const auto &[offset, copy] : parts) {
    size = std::max(size, offset - first + size_of(*copy).value());
    alignment = std::max(alignment, copy->getAlign());
  }
  llvm::Function &function = *parts.begin()->second->getFunction();
  llvm::Value *whole = add_bytes(function, size, alignment);
  llvm::IRBuilder<> builder(function.getContext());
  move_to_start(builder, function);
  for (const auto &[offset, copy] : parts) {
    // Clang may have aligned an array's copy better than its place now is.
    for (llvm::MemIntrinsic *fill : list_all<llvm::MemIntrinsic>(function))
      if (llvm::getUnderlyingObject(fill->getDest()) == copy)
        fill->setDestAlignment(llvm::Align(1));
    for (llvm::Instruction &access : llvm::instructions(function))
      if (const llvm::Value *address = llvm::getLoadStorePointerOperand(&access);
          address != nullptr && llvm::getUnderlyingObject(address) == copy) {
        const llvm::Align own = llvm::commonAlignment(llvm::getLoadStoreAlignment(&access), offset - first);
        if (auto *load = llvm::dyn_cast<llvm::LoadInst>(&access))
          load->setAlignment(own);
        else
          expect<llvm::StoreInst>(access).setAlignment(own);
      }
    replace_variable(*copy, builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), whole, offset - first));
  }
}

} // namespace

bool join_reduction_items(llvm::Module &module) {
  std::vector<Parts> arrays;
  for (llvm::Function &function : module) {
    std::map<std::uint64_t, std::size_t> latest;
    for (llvm::CallInst *call : list_all<llvm::CallInst>(function)) {
      const auto numbers = read_annotation(*call, annotation::array_part);
      if (numbers.empty())
        continue;
      // A function may have several versions of one construct.
      if (!latest.contains(numbers[0]) || arrays[latest[numbers[0]]].contains(numbers[1])) {
        latest[numbers[0]] = arrays.size();
        arrays.emplace_back();
      }
      arrays[latest[numbers[0]]][numbers[1]] =
          expect<llvm::AllocaInst>(call->getArgOperand(0)->stripPointerCasts());
      call->eraseFromParent();
    }
  }
  llvm::for_each(arrays, join);
  return !arrays.empty();
}

} // namespace ferry::passes
