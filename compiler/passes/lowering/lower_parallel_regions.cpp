// The compiler starts a parallel region by handing the runtime a function and an array of arguments, which
// hides both from the optimiser. Here the region becomes a direct call. The function enters and leaves the
// region itself, and stays a function until its kernel's mode is chosen.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "include/contract/pass_interface.h"

#include <llvm/IR/AttributeMask.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ferry::passes {
namespace {

/// The arguments of `__kmpc_parallel_51`, and the one that `__kmpc_parallel_60` adds.
enum ParallelArgument : unsigned {
  if_clause = 2,
  num_threads_clause,
  region_body = 5,
  region_arguments = 7,
  strict_modifier = 9
};

/// A body starts with the addresses of two thread numbers, of which it uses only the first.
constexpr unsigned thread_number_parameters = 2;

/// The new function has the values of the region's `if`, `num_threads` and `strict` at the end.
llvm::Function *make_region_function(llvm::Function &body) {
  llvm::IRBuilder<> builder(body.getContext());
  llvm::Type *word = builder.getInt32Ty();
  const unsigned first_clause = body.arg_size();
  llvm::Function &region = *append_parameters(body, {word, word, word});
  // Only the compiler's wrapper for workers still calls the old function, and nothing calls the wrapper.
  llvm::IRBuilder<>(llvm::BasicBlock::Create(body.getContext(), "", &body)).CreateUnreachable();
  body.setLinkage(llvm::GlobalValue::InternalLinkage);
  for (const auto kind : {llvm::Attribute::AlwaysInline, llvm::Attribute::Memory, llvm::Attribute::NoSync})
    region.removeFnAttr(kind);
  region.addFnAttr(llvm::Attribute::NoInline);
  region.addFnAttr(attribute::region);
  region.setConvergent();

  llvm::Value *outer = add_bytes(region, pass_interface::saved_region_size, llvm::Align(8));
  llvm::Value *number = add_variable(region, word, llvm::Align(4));
  const auto returns = list_all<llvm::ReturnInst>(region);
  move_to_start(builder, region);
  const bool is_specializable = region.hasFnAttribute(attribute::specializable_chunk);
  llvm::Value *takes_part = call_runtime(
      builder, is_specializable ? "__ferry_begin_chunk" : "__ferry_begin_region", builder.getInt1Ty(),
      {outer, region.getArg(first_clause), region.getArg(first_clause + 1), region.getArg(first_clause + 2)});
  builder.CreateStore(builder.getInt32(0), number);
  for (unsigned index = 0; index < thread_number_parameters; ++index) {
    // Ferry's runtime ignores the number that its entry points are given.
    region.getArg(index)->replaceAllUsesWith(number);
    region.removeParamAttrs(index, llvm::AttributeFuncs::getUBImplyingAttributes());
    region.removeParamAttr(index, llvm::Attribute::NonNull);
  }

  llvm::BasicBlock *entry = builder.GetInsertBlock();
  llvm::BasicBlock *rest = entry->splitBasicBlock(builder.GetInsertPoint());
  auto *end = llvm::BasicBlock::Create(region.getContext(), "", &region);
  entry->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(entry);
  builder.CreateCondBr(takes_part, rest, end);
  for (llvm::ReturnInst *exit : returns)
    llvm::ReplaceInstWithInst(exit, llvm::BranchInst::Create(end));
  builder.SetInsertPoint(end);
  call_runtime(builder, "__ferry_end_region", nullptr, {outer});
  builder.CreateRetVoid();
  return &region;
}

void call_region(llvm::CallInst &start, llvm::Function &region, unsigned body_parameters) {
  llvm::IRBuilder<> builder(&start);
  llvm::PointerType *pointer = builder.getPtrTy();
  llvm::SmallVector<llvm::Value *> arguments(thread_number_parameters,
                                             llvm::ConstantPointerNull::get(pointer));
  for (unsigned index = thread_number_parameters; index < body_parameters; ++index) {
    llvm::Value *place = builder.CreateConstInBoundsGEP1_32(pointer, start.getArgOperand(region_arguments),
                                                            index - thread_number_parameters);
    arguments.push_back(
        builder.CreateBitOrPointerCast(builder.CreateLoad(pointer, place), region.getArg(index)->getType()));
  }
  arguments.append(
      {start.getArgOperand(if_clause), start.getArgOperand(num_threads_clause),
       start.arg_size() > strict_modifier ? start.getArgOperand(strict_modifier) : builder.getInt32(0)});
  builder.CreateCall(&region, arguments)->setCallingConv(region.getCallingConv());
  start.eraseFromParent();
}

} // namespace

bool lower_parallel_regions(llvm::Module &module) {
  auto starts = calls_to(module, "__kmpc_parallel_51");
  starts.append(calls_to(module, "__kmpc_parallel_60"));
  llvm::DenseMap<llvm::Function *, llvm::Function *> regions;
  for (llvm::CallInst *start : starts) {
    require(start->arg_size() == strict_modifier || start->arg_size() == strict_modifier + 1);
    auto *body = expect<llvm::Function>(start->getArgOperand(region_body)->stripPointerCasts());
    require(body->arg_size() >= thread_number_parameters);
    llvm::Function *&region = regions[body];
    if (region == nullptr)
      region = make_region_function(*body);
    call_region(*start, *region, body->arg_size());
  }
  return !starts.empty();
}

} // namespace ferry::passes
