// Neighbouring elements of a row can be moved by one instruction if the row is aligned, which depends on a
// row's length as well as on the array. Other lengths are common too, and should not cost a launch its
// specialized version. So that version gets a second copy of its code, which runs if the pointers that matter
// are aligned to 16 bytes and the integers are multiples of four.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace ferry::passes {
namespace {

using Parameters = llvm::SmallSetVector<llvm::Value *, 4>;

/// Alignments are counted here as the low bits that are 0.
constexpr unsigned widest_access_bits = 4;

/// A pointer is assumed to be aligned for the widest access, and an integer to be a multiple of four.
unsigned assumed_zero_bits(const llvm::Value *parameter) {
  return parameter->getType()->isPointerTy() ? widest_access_bits : 2;
}

/// LLVM does not know that the generic address of a shared variable is as aligned as the variable.
unsigned variable_zero_bits(const llvm::Value *address) {
  const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(address->stripPointerCasts());
  return variable != nullptr ? llvm::Log2(variable->getAlign().valueOrOne()) : 0;
}

class WideAccesses {
public:
  explicit WideAccesses(llvm::Function &kernel)
      : library_facts_(llvm::Triple(kernel.getParent()->getTargetTriple())), library_(library_facts_),
        assumptions_(kernel), tree_(kernel), loops_(tree_),
        evolution_(kernel, library_, assumptions_, tree_, loops_) {
    for (llvm::Argument &parameter : kernel.args())
      all_.insert(&parameter);
    for (llvm::BasicBlock &block : kernel) {
      find_in<llvm::LoadInst>(block);
      find_in<llvm::StoreInst>(block);
    }
  }

  /// Each access has a neighbour at the next address. Its alignment holds if the parameters in `multiples`
  /// have their `assumed_zero_bits`.
  llvm::SmallVector<std::pair<llvm::Instruction *, llvm::Align>> accesses;
  Parameters multiples;

private:
  unsigned zero_bits(const llvm::SCEV *value, const Parameters &assumed) {
    const unsigned known = std::min(evolution_.getMinTrailingZeros(value), widest_access_bits);
    if (const auto *unknown = llvm::dyn_cast<llvm::SCEVUnknown>(value))
      return std::clamp(assumed.contains(unknown->getValue()) ? assumed_zero_bits(unknown->getValue())
                                                              : variable_zero_bits(unknown->getValue()),
                        known, widest_access_bits);
    if (llvm::isa<llvm::SCEVUDivExpr>(value) || known == widest_access_bits || value->operands().empty())
      return known;
    const bool is_product = llvm::isa<llvm::SCEVMulExpr>(value);
    unsigned bits = is_product ? 0 : widest_access_bits;
    for (const llvm::SCEV *operand : value->operands())
      bits = is_product ? bits + zero_bits(operand, assumed) : std::min(bits, zero_bits(operand, assumed));
    return std::clamp(bits, known, widest_access_bits);
  }

  template <class Access> void find_in(llvm::BasicBlock &block) {
    // The count of an expression's terms grows with the products in it.
    constexpr unsigned largest_expression = 100;
    llvm::MapVector<const llvm::SCEV *, Access *> by_address;
    for (llvm::Instruction &instruction : block)
      if (auto *access = llvm::dyn_cast<Access>(&instruction); access != nullptr && access->isSimple())
        by_address.insert({evolution_.getSCEV(access->getPointerOperand()), access});
    for (const auto &[address, access] : by_address) {
      const std::uint64_t size = block.getDataLayout().getTypeStoreSize(llvm::getLoadStoreType(access));
      const llvm::SCEV *next =
          evolution_.getAddExpr(address, evolution_.getConstant(address->getType(), size));
      if (!by_address.contains(next) || address->getExpressionSize() > largest_expression)
        continue;
      const unsigned bits = zero_bits(address, all_);
      if (const llvm::Align alignment(1U << bits); alignment > access->getAlign() && alignment > size) {
        accesses.emplace_back(access, alignment);
        note_needed_parameters(address, bits);
      }
    }
  }

  void note_needed_parameters(const llvm::SCEV *address, unsigned bits) {
    if (zero_bits(address, multiples) == bits)
      return;
    Parameters needed = all_;
    for (llvm::Value *parameter : all_)
      if (!multiples.contains(parameter) && needed.remove(parameter) && zero_bits(address, needed) < bits)
        needed.insert(parameter);
    multiples = needed;
  }

  llvm::TargetLibraryInfoImpl library_facts_;
  llvm::TargetLibraryInfo library_;
  llvm::AssumptionCache assumptions_;
  llvm::DominatorTree tree_;
  llvm::LoopInfo loops_;
  llvm::ScalarEvolution evolution_;
  Parameters all_;
};

/// Copies the kernel's code but not its variables. The copy runs only if each parameter in `multiples` has
/// its `assumed_zero_bits`.
void add_aligned_copy(llvm::Function &kernel, const Parameters &multiples, llvm::ValueToValueMapTy &copies) {
  llvm::BasicBlock &entry = kernel.getEntryBlock();
  for (llvm::AllocaInst *variable : list_all<llvm::AllocaInst>(kernel))
    if (variable->isStaticAlloca() && variable != &entry.front())
      variable->moveBefore(entry, entry.begin());
  llvm::BasicBlock *start = entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca());
  llvm::SmallVector<llvm::BasicBlock *> blocks;
  for (llvm::BasicBlock *block : llvm::to_vector(llvm::make_pointer_range(llvm::drop_begin(kernel))))
    copies[block] = blocks.emplace_back(llvm::CloneBasicBlock(block, copies, "", &kernel));
  llvm::remapInstructionsInBlocks(blocks, copies);

  entry.getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(&entry);
  llvm::Value *low_bits = builder.getInt64(0);
  for (llvm::Value *parameter : multiples)
    low_bits =
        builder.CreateOr(builder.CreateAnd(parameter->getType()->isPointerTy()
                                               ? builder.CreatePtrToInt(parameter, builder.getInt64Ty())
                                               : builder.CreateZExtOrTrunc(parameter, builder.getInt64Ty()),
                                           (1U << assumed_zero_bits(parameter)) - 1),
                         low_bits);
  builder.CreateCondBr(builder.CreateIsNull(low_bits), blocks.front(), start);
}

bool widen(llvm::Function &kernel) {
  // A larger kernel would take too long to assemble twice.
  constexpr unsigned most_instructions = 5000;
  if (kernel.getInstructionCount() > most_instructions)
    return false;
  const WideAccesses found(kernel);
  llvm::ValueToValueMapTy copies;
  if (!found.multiples.empty())
    add_aligned_copy(kernel, found.multiples, copies);
  for (const auto &[original, alignment] : found.accesses) {
    llvm::Value *access = found.multiples.empty() ? original : static_cast<llvm::Value *>(copies[original]);
    if (auto *load = llvm::dyn_cast<llvm::LoadInst>(access))
      load->setAlignment(alignment);
    else
      expect<llvm::StoreInst>(access)->setAlignment(alignment);
  }
  return !found.accesses.empty();
}

} // namespace

bool widen_accesses(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function *kernel : list_specialized_kernels(module))
    changed |= widen(*kernel);
  return changed;
}

} // namespace ferry::passes
