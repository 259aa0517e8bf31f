// The general way to run a kernel: one thread runs the sequential code, and hands each parallel region to
// workers that wait for it. A function that the main thread calls may also be called inside a region, so each
// start of a region asks at run time whether there are workers.
#include "compiler/passes/lowering/generic_mode.h"
#include "compiler/passes/analysis/escapes.h"
#include "compiler/passes/analysis/team_variables.h"
#include "compiler/passes/ir.h"
#include "include/contract/pass_interface.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ferry::passes {
namespace {

/// Writes the function `void(state, arguments)` through which a worker calls the region.
llvm::Function *make_work_function(llvm::Function &region, llvm::StructType *arguments) {
  llvm::IRBuilder<> builder(region.getContext());
  llvm::Function *work = add_function(region, region.getName() + "_work", builder.getVoidTy(),
                                      {builder.getPtrTy(), builder.getPtrTy()});
  work->addFnAttr(attribute::takes_state);
  builder.SetInsertPoint(&work->getEntryBlock());
  llvm::SmallVector<llvm::Value *> values;
  for (const auto &[index, type] : llvm::enumerate(arguments->elements()))
    values.push_back(builder.CreateLoad(type, builder.CreateStructGEP(arguments, work->getArg(1), index)));
  builder.CreateCall(&region, values)->setCallingConv(region.getCallingConv());
  builder.CreateRetVoid();
  return work;
}

void offer_to_workers(llvm::CallInst &call) {
  llvm::IRBuilder<> builder(&call);
  llvm::Instruction *handing_over = nullptr;
  llvm::Instruction *running_alone = nullptr;
  llvm::SplitBlockAndInsertIfThenElse(call_runtime(builder, "__ferry_has_workers", builder.getInt1Ty()),
                                      &call, &handing_over, &running_alone);
  call.moveBefore(*running_alone->getParent(), running_alone->getIterator());

  builder.SetInsertPoint(handing_over);
  auto *type = llvm::StructType::get(call.getContext(), call.getFunctionType()->params());
  llvm::Value *arguments =
      add_variable(*call.getFunction(), type, call.getDataLayout().getABITypeAlign(type));
  for (const auto &[index, value] : llvm::enumerate(call.args()))
    builder.CreateStore(value, builder.CreateStructGEP(type, arguments, index));
  call_runtime(builder, "__ferry_run_on_workers", nullptr,
               {make_work_function(*call.getCalledFunction(), type), arguments});
}

/// A `byval` parameter is on the stack too, so it is copied to a variable that the workers can share.
void copy_by_value_parameters(llvm::Function &function) {
  llvm::IRBuilder<> builder(function.getContext());
  for (llvm::Argument &parameter : function.args()) {
    if (!parameter.hasByValAttr())
      continue;
    const llvm::Align alignment = parameter.getParamAlign().valueOrOne();
    llvm::AllocaInst *copy = add_variable(function, parameter.getParamByValType(), alignment);
    parameter.replaceAllUsesWith(copy);
    move_to_start(builder, function);
    builder.CreateMemCpy(copy, alignment, &parameter, alignment, size_of(*copy).value());
  }
}

void push_team_variables(llvm::Function &function, llvm::ArrayRef<llvm::AllocaInst *> variables) {
  llvm::IRBuilder<> builder(function.getContext());
  move_to_start(builder, function);
  llvm::Value *mark = call_runtime(builder, "__ferry_team_stack_mark", builder.getInt32Ty());
  for (llvm::AllocaInst *variable : variables) {
    const std::uint64_t size = size_of(*variable).value();
    llvm::Value *memory =
        call_runtime(builder, "__ferry_push_team_variable", builder.getPtrTy(),
                     {add_bytes(function, size, variable->getAlign()), builder.getInt64(size),
                      builder.getInt64(variable->getAlign().value())});
    variable->replaceUsesWithIf(memory, [](const llvm::Use &use) {
      return !expect<llvm::Instruction>(use.getUser())->isLifetimeStartOrEnd();
    });
  }
  for (llvm::ReturnInst *exit : list_all<llvm::ReturnInst>(function)) {
    builder.SetInsertPoint(exit->getParent(), exit->getIterator());
    call_runtime(builder, "__ferry_pop_team_stack", nullptr, {mark});
  }
  pop_heap_variables_on_return(function);
}

} // namespace

void share_with_workers(llvm::Function &function, const SequentialCalls &calls) {
  copy_by_value_parameters(function);
  for (llvm::CallInst *call : list_all<llvm::CallInst>(function))
    if (callee_has(*call, attribute::region))
      offer_to_workers(*call);

  const auto keeps_it_from_workers = [&calls](const llvm::CallBase &call, const llvm::Use &use) {
    const unsigned index = call.getArgOperandNo(&use);
    return call.isByValArgument(index) || callee_has(call, FERRY_UNIFORM_SECTION) ||
           (call.doesNotCapture(index) && !calls.may_start_region(call));
  };
  llvm::SmallVector<llvm::AllocaInst *> shared;
  for (llvm::AllocaInst *variable : list_all<llvm::AllocaInst>(function))
    if (size_of(*variable) && (!stays_in_frame(*variable, keeps_it_from_workers) ||
                               (is_kernel(function) && size_of(*variable) > largest_stack_variable)))
      shared.push_back(variable);
  if (is_kernel(function))
    for (llvm::AllocaInst *variable : shared)
      make_team_variable(*variable);
  else if (!shared.empty())
    push_team_variables(function, shared);
}

void start_generic_team(llvm::Function &kernel) {
  llvm::IRBuilder<> builder(kernel.getContext());
  move_to_start(builder, kernel);
  llvm::Instruction *first = &*builder.GetInsertPoint();
  llvm::Value *is_main = call_runtime(builder, "__ferry_begin_generic_team", builder.getInt1Ty());
  llvm::Value *is_other = builder.CreateNot(is_main);
  for (llvm::ReturnInst *exit : list_all<llvm::ReturnInst>(kernel)) {
    builder.SetInsertPoint(exit->getParent(), exit->getIterator());
    call_runtime(builder, "__ferry_end_generic_team", nullptr);
  }
  llvm::ReplaceInstWithInst(llvm::SplitBlockAndInsertIfThen(is_other, first, /*Unreachable=*/true),
                            llvm::ReturnInst::Create(kernel.getContext()));
}

} // namespace ferry::passes
