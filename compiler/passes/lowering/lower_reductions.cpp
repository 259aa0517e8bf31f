// Clang writes its own functions to move a reduction's values between threads. They are wrong for many sizes
// and alignments, for arrays whose length is not a constant, and for classes. Of all that, only the function
// that combines two lists of values is kept. Each reduction then goes one of these ways:
// - Small values are packed into words, which the runtime moves.
// - Large arrays are combined element by element, from private copies on the device heap.
// - With a class among the items, each thread or team adds to the originals in its turn.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "include/contract/annotations.h"
#include "include/contract/pass_interface.h"
#include "support/base/error.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace ferry::passes {
namespace {

struct ReductionItem {
  /// The private variable.
  llvm::Value *address;
  std::uint64_t size;
  llvm::Align alignment;
  /// For an array, the combining function's computation of its end.
  llvm::GetElementPtrInst *end = nullptr;
  bool is_large = false;
  /// For a small item, its byte offset among the packed words.
  std::uint64_t offset = 0;
};

class Reduction {
public:
  Reduction(llvm::CallInst &call, bool of_league)
      : call_(call), function_(*call.getFunction()), of_league_(of_league), builder_(&call) {
    const unsigned list_argument = of_league ? 4 : 2;
    auto &shuffle = expect<llvm::Function>(*call.getArgOperand(list_argument + 1));
    // Clang's shuffle function calls only one function of the module: the combiner. Its second argument lists
    // variables of the same types as the items.
    for (llvm::CallInst *inner : list_all<llvm::CallInst>(shuffle)) {
      auto *callee = expect<llvm::Function>(inner->getCalledOperand());
      if (callee->isDeclaration())
        continue;
      require(combiner_ == nullptr && inner->arg_size() == 2);
      combiner_ = callee;
      const auto addresses = read_pointer_list(*call.getArgOperand(list_argument));
      const auto models = read_pointer_list(*inner->getArgOperand(1));
      require(addresses.size() == models.size());
      for (const auto &[address, model] : llvm::zip_equal(addresses, models)) {
        require(address != nullptr && model != nullptr);
        const auto &variable = expect<llvm::AllocaInst>(*model->stripPointerCasts());
        items_.push_back({address, size_of(variable).value(),
                          std::max(variable.getAlign(), address->getPointerAlignment(layout()))});
      }
    }
    // `if (call == 1) add to the originals`
    require(combiner_ != nullptr && call.hasOneUse());
    auto &test = expect<llvm::ICmpInst>(*call.user_back());
    require(test.getPredicate() == llvm::CmpInst::ICMP_EQ && test.hasOneUse() &&
            expect<llvm::ConstantInt>(test.getOperand(1))->isOne());
    auto &branch = expect<llvm::BranchInst>(*test.user_back());
    adding_ = branch.getSuccessor(0);
    done_ = branch.getSuccessor(1);
    find_arrays();
  }

  void rewrite(const llvm::SmallPtrSetImpl<const llvm::Value *> &objects) {
    llvm::SmallVector<llvm::Value *> compilers_arguments(call_.args());
    const bool has_object = llvm::any_of(items_, [&](const ReductionItem &item) {
      return objects.contains(llvm::getUnderlyingObject(item.address));
    });
    llvm::Value *adds = has_object ? add_in_turns() : combine();
    call_.replaceAllUsesWith(builder_.CreateZExt(adds, call_.getType()));
    call_.eraseFromParent();
    erase_unused(compilers_arguments);
  }

private:
  const llvm::DataLayout &layout() const { return function_.getDataLayout(); }

  /// The combiner has `end = start + length; if (start == end)` for each array, and takes a length that is
  /// not a constant from another function. For a large array it is changed to read the length from its first
  /// list, after the items.
  void find_arrays() {
    for (llvm::ICmpInst *test : list_all<llvm::ICmpInst>(*combiner_)) {
      auto *end = llvm::dyn_cast<llvm::GetElementPtrInst>(test->getOperand(1));
      if (end == nullptr || end->getPointerOperand() != test->getOperand(0))
        continue;
      auto *start = llvm::dyn_cast<llvm::LoadInst>(end->getPointerOperand()->stripPointerCasts());
      if (start == nullptr)
        continue;
      llvm::APInt offset(64, 0);
      llvm::Value *list =
          start->getPointerOperand()->stripAndAccumulateInBoundsConstantOffsets(layout(), offset);
      const std::uint64_t index = offset.getZExtValue() / layout().getPointerSize();
      require(index < items_.size());
      ReductionItem &item = items_[index];
      llvm::Value *length = end->getOperand(1);
      item.end = end;
      item.is_large = !llvm::isa<llvm::Constant>(length) || item.size > largest_stack_variable;
      if (!item.is_large)
        continue;
      llvm::IRBuilder<> builder(end);
      end->setOperand(
          1, builder.CreateLoad(length->getType(),
                                builder.CreateConstGEP1_64(builder.getPtrTy(), list, items_.size() + index)));
      llvm::RecursivelyDeleteTriviallyDeadInstructions(length);
    }
  }

  llvm::Value *add_in_turns() {
    call_runtime(builder_, of_league_ ? "__ferry_begin_team_turn" : "__ferry_begin_thread_turn", nullptr);
    llvm::IRBuilder<> after(done_, done_->getFirstInsertionPt());
    call_runtime(after, of_league_ ? "__ferry_end_team_turn" : "__ferry_end_thread_turn", nullptr);
    return builder_.getTrue();
  }

  llvm::Value *combine() {
    combiner_->removeFnAttr(llvm::Attribute::OptimizeNone);
    combiner_->removeFnAttr(llvm::Attribute::NoInline);
    combiner_->addFnAttr(llvm::Attribute::AlwaysInline);
    for (ReductionItem &item : items_) {
      if (item.is_large)
        continue;
      item.offset = llvm::alignTo(packed_size_, item.alignment);
      packed_size_ = item.offset + item.size;
      packed_alignment_ = std::max(packed_alignment_, item.alignment);
    }
    packed_size_ = llvm::alignTo(packed_size_, word_size);

    if (llvm::any_of(items_, std::mem_fn(&ReductionItem::is_large))) {
      if (of_league_)
        call_runtime(builder_, "__ferry_begin_team_turn", nullptr);
      for (ReductionItem &item : items_)
        if (item.is_large)
          combine_array(item);
      if (of_league_)
        call_runtime(builder_, "__ferry_end_team_turn", nullptr);
    }
    if (packed_size_ == 0)
      return builder_.getFalse();
    llvm::SmallVector<llvm::Value *> addresses;
    for (const ReductionItem &item : small_items())
      addresses.push_back(item.address);
    return builder_.CreateCall(make_packed_reduction(addresses.size()), addresses);
  }

  auto small_items() const -> llvm::SmallVector<ReductionItem> {
    return llvm::SmallVector<ReductionItem>(
        llvm::make_filter_range(items_, [](const ReductionItem &item) { return !item.is_large; }));
  }

  /// Writes a function `void(total, part)` that combines one element of `array`, or the packed values if
  /// `array` is null. The compiler's combiner always combines the small items, so in the first case it gets
  /// zeros for them, and those results are dropped.
  llvm::Function *make_combiner(const ReductionItem *array) {
    llvm::PointerType *pointer = builder_.getPtrTy();
    llvm::Function *function =
        add_function(function_, function_.getName() + "_combine", builder_.getVoidTy(), {pointer, pointer});
    function->addFnAttr(llvm::Attribute::AlwaysInline);
    llvm::IRBuilder<> builder(&function->getEntryBlock());
    llvm::SmallVector<llvm::Value *> lists;
    for (llvm::Argument &side : function->args()) {
      llvm::Value *list = lists.emplace_back(
          add_variable(*function, llvm::ArrayType::get(pointer, 2 * items_.size()), llvm::Align(8)));
      llvm::Value *packed = &side;
      if (array != nullptr) {
        packed = add_bytes(*function, packed_size_, packed_alignment_);
        builder.CreateMemSet(packed, builder.getInt8(0), packed_size_, packed_alignment_);
      }
      for (const auto &[index, item] : llvm::enumerate(items_)) {
        builder.CreateStore(
            item.is_large ? &side : builder.CreateConstGEP1_64(builder.getInt8Ty(), packed, item.offset),
            builder.CreateConstGEP1_64(pointer, list, index));
        builder.CreateStore(builder.getInt64(&item == array ? 1 : 0),
                            builder.CreateConstGEP1_64(pointer, list, items_.size() + index));
      }
    }
    builder.CreateCall(combiner_, lists);
    builder.CreateRetVoid();
    return function;
  }

  /// Writes a function `bool(small items...)`. It leaves the totals in the items of the thread that is to add
  /// them to the originals, and returns true there.
  llvm::Function *make_packed_reduction(std::size_t count) {
    llvm::Function *function = add_function(function_, function_.getName() + "_reduce", builder_.getInt1Ty(),
                                            llvm::SmallVector<llvm::Type *>(count, builder_.getPtrTy()));
    function->addFnAttr(of_league_ ? llvm::Attribute::NoInline : llvm::Attribute::AlwaysInline);
    if (of_league_) {
      function->addFnAttr(FERRY_COLLECTIVE_SECTION);
      function->addFnAttr(attribute::reduction_size, std::to_string(packed_size_));
    }
    llvm::IRBuilder<> builder(&function->getEntryBlock());
    llvm::Value *mine = add_bytes(*function, packed_size_, packed_alignment_);
    llvm::Value *other = add_bytes(*function, packed_size_, packed_alignment_);
    const auto copy = [&](bool packs) {
      for (const auto &[item, address] : llvm::zip_equal(small_items(), function->args())) {
        llvm::Value *from = &address;
        llvm::Value *to = builder.CreateConstGEP1_64(builder.getInt8Ty(), mine, item.offset);
        if (!packs)
          std::swap(from, to);
        const llvm::Align alignment = item.address->getPointerAlignment(layout());
        builder.CreateMemCpy(to, alignment, from, alignment, item.size);
      }
    };
    // The words must have defined values also where they are padding.
    builder.CreateMemSet(mine, builder.getInt8(0), packed_size_, packed_alignment_);
    copy(true);
    llvm::Value *adds = call_runtime(
        builder, of_league_ ? "__ferry_reduce_league" : "__ferry_reduce_region", builder.getInt1Ty(),
        {mine, other, builder.getInt32(packed_size_ / word_size), make_combiner(nullptr)});
    llvm::Value *has_total =
        of_league_ ? builder.CreateAnd(adds, call_runtime(builder, "__ferry_leads_team", builder.getInt1Ty()))
                   : adds;
    builder.SetInsertPoint(
        llvm::SplitBlockAndInsertIfThen(has_total, builder.CreateRet(adds), /*Unreachable=*/false));
    copy(false);
    return function;
  }

  /// Turns off the compiler's loop that adds the array to its original, and returns the original's address.
  llvm::Value *take_original(const ReductionItem &item) {
    const llvm::DominatorTree tree(function_);
    for (llvm::PHINode *source : list_all<llvm::PHINode>(function_)) {
      llvm::BasicBlock *before = source->getIncomingBlock(0);
      if (source->getIncomingValue(0)->stripPointerCasts() != item.address->stripPointerCasts() ||
          !tree.dominates(adding_, before))
        continue;
      auto &skip = expect<llvm::BranchInst>(*before->getTerminator());
      require(skip.isConditional());
      llvm::Value *original = expect<llvm::ICmpInst>(skip.getCondition())->getOperand(0)->stripPointerCasts();
      skip.setCondition(builder_.getTrue());
      return original;
    }
    fail("cannot find where a reduction adds an array to its original");
  }

  void combine_array(ReductionItem &item) {
    auto &variable = expect<llvm::AllocaInst>(*item.address->stripPointerCasts());
    llvm::Value *original = take_original(item);
    llvm::Value *mine = &variable;
    llvm::Value *size = compute_size(builder_, variable);
    if (!of_league_) {
      const bool is_fixed = variable.isStaticAlloca();
      llvm::IRBuilder<> builder(is_fixed ? first_use(variable) : &variable);
      builder.SetCurrentDebugLocation(call_.getDebugLoc());
      // The compiler itself saves and restores the stack around a variable of run-time size.
      if (is_fixed)
        llvm::IRBuilder<>(done_, done_->getFirstInsertionPt()).CreateStackRestore(builder.CreateStackSave());
      mine = call_runtime(builder, "__ferry_push_thread_copies", builder.getPtrTy(),
                          {compute_size(builder, variable), builder.getInt64(variable.getAlign().value())});
      replace_variable(variable, mine);
    }
    llvm::Value *element_size =
        builder_.getInt64(layout().getTypeAllocSize(item.end->getSourceElementType()));
    call_runtime(
        builder_, of_league_ ? "__ferry_reduce_league_array" : "__ferry_reduce_region_array", nullptr,
        {original, mine, builder_.CreateUDiv(size, element_size), element_size, make_combiner(&item)});
  }

  /// The variable's initialisation, which comes before all its other uses.
  llvm::Instruction *first_use(llvm::AllocaInst &variable) const {
    const llvm::DominatorTree tree(function_);
    llvm::Instruction *first = &call_;
    for (llvm::User *user : variable.users())
      if (!llvm::isa<llvm::PHINode>(user))
        first = tree.findNearestCommonDominator(first, expect<llvm::Instruction>(user));
    return first;
  }

  /// The compiler's functions must be erased at once, as some are not valid IR.
  void erase_unused(llvm::SmallVector<llvm::Value *> &values) {
    values.push_back(combiner_);
    for (llvm::Value *value : values)
      if (auto *function = llvm::dyn_cast<llvm::Function>(value);
          function != nullptr && function->use_empty())
        function->eraseFromParent();
  }

  static constexpr std::uint64_t word_size = 4;

  llvm::CallInst &call_;
  llvm::Function &function_;
  const bool of_league_;
  llvm::IRBuilder<> builder_;
  llvm::Function *combiner_ = nullptr;
  llvm::SmallVector<ReductionItem> items_;
  /// Where the compiler's code adds the items to the originals, and where it goes on.
  llvm::BasicBlock *adding_;
  llvm::BasicBlock *done_;
  std::uint64_t packed_size_ = 0;
  llvm::Align packed_alignment_{word_size};
};

} // namespace

bool lower_reductions(llvm::Module &module) {
  const auto objects = take_annotated(module, annotation::object);
  bool changed = !objects.empty();
  for (const bool of_league : {false, true})
    for (llvm::CallInst *call : calls_to(module, of_league ? "__kmpc_nvptx_teams_reduce_nowait_v2"
                                                           : "__kmpc_nvptx_parallel_reduce_nowait_v2")) {
      require(call->arg_size() == (of_league ? 11 : 5));
      // The list of addresses is no longer read, but would make the items look shared.
      auto &list = expect<llvm::AllocaInst>(*call->getArgOperand(of_league ? 4 : 2)->stripPointerCasts());
      Reduction(*call, of_league).rewrite(objects);
      for (llvm::StoreInst *store : list_all<llvm::StoreInst>(*list.getFunction()))
        if (store->getPointerOperand()->stripInBoundsOffsets() == &list)
          store->eraseFromParent();
      changed = true;
    }
  return changed;
}

} // namespace ferry::passes
