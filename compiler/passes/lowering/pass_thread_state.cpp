// Gives the runtime each thread's state. The state is a variable of the kernel, whose address becomes a
// further parameter of the functions that need it. A function whose callers are not all known looks the
// address up in a table in shared memory, which only the kernels that can reach such a function fill.
#include "compiler/passes/analysis/call_graph.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "include/contract/pass_interface.h"

namespace ferry::passes {
namespace {

bool has_own_state(const llvm::Function &function) {
  return function.hasFnAttribute(attribute::owns_state) || function.hasFnAttribute(attribute::takes_state);
}

bool can_take_parameter(const llvm::Function &function) {
  return function.hasLocalLinkage() && !function.hasAddressTaken() && !has_own_state(function);
}

/// The functions that ask for the state, or have to pass it on.
Functions list_state_users(llvm::ArrayRef<llvm::CallInst *> requests) {
  Functions users;
  for (llvm::CallInst *request : requests)
    users.insert(request->getFunction());
  for (std::size_t next = 0; next < users.size(); ++next)
    if (can_take_parameter(*users[next]))
      for (llvm::User *user : users[next]->users())
        if (auto *call = llvm::dyn_cast<llvm::CallInst>(user))
          users.insert(call->getFunction());
  return users;
}

void pass_state(llvm::CallInst &call, llvm::Function &callee, llvm::Value *state) {
  const unsigned place = callee.arg_size() - 1;
  const llvm::AttributeList old = call.getAttributes();
  llvm::SmallVector<llvm::Value *> arguments(call.args());
  llvm::SmallVector<llvm::AttributeSet> attributes;
  for (unsigned index = 0; index < arguments.size(); ++index)
    attributes.push_back(old.getParamAttrs(index));
  arguments.insert(arguments.begin() + place, state);
  attributes.insert(attributes.begin() + place, llvm::AttributeSet());
  llvm::CallInst *wider = llvm::IRBuilder<>(&call).CreateCall(&callee, arguments);
  wider->setAttributes(
      llvm::AttributeList::get(call.getContext(), old.getFnAttrs(), old.getRetAttrs(), attributes));
  wider->removeFnAttr(llvm::Attribute::Memory);
  wider->setCallingConv(call.getCallingConv());
  wider->copyMetadata(call, {llvm::LLVMContext::MD_dbg});
  call.replaceAllUsesWith(wider);
  call.eraseFromParent();
}

} // namespace

bool pass_thread_state(llvm::Module &module) {
  const auto requests = calls_to(module, "__ferry_thread_state");
  const Functions users = list_state_users(requests);
  const CallGraph graph(module);
  const Functions publishing = graph.reaching([&](const llvm::Function &function) {
    return graph.makes_foreign_call(function) || (users.contains(const_cast<llvm::Function *>(&function)) &&
                                                  !has_own_state(function) && !can_take_parameter(function));
  });

  llvm::IRBuilder<> builder(module.getContext());
  llvm::DenseMap<const llvm::Function *, llvm::Value *> states;
  llvm::SmallVector<std::pair<llvm::Function *, llvm::Function *>> widened;
  for (llvm::Function *function : users) {
    function->removeFnAttr(llvm::Attribute::Memory);
    if (can_take_parameter(*function)) {
      llvm::Function *wider = append_parameters(*function, {builder.getPtrTy()});
      states[wider] = wider->getArg(wider->arg_size() - 1);
      widened.emplace_back(function, wider);
    } else if (function->hasFnAttribute(attribute::takes_state)) {
      states[function] = function->getArg(0);
    } else if (function->hasFnAttribute(attribute::owns_state)) {
      llvm::Value *state = states[function] =
          add_bytes(*function, pass_interface::thread_state_size, llvm::Align(8));
      move_to_start(builder, *function);
      if (publishing.contains(function))
        call_runtime(builder, "__ferry_publish_state", nullptr, {state});
    } else {
      move_to_start(builder, *function);
      states[function] = call_runtime(builder, "__ferry_published_state", builder.getPtrTy());
    }
    // A call's `tail` mark promises that the callee does not use this frame, which now holds the state.
    if (function->hasFnAttribute(attribute::owns_state))
      for (llvm::CallInst *call : list_all<llvm::CallInst>(*function))
        call->setTailCall(false);
  }

  for (const auto &[narrow, wider] : widened) {
    narrow->removeDeadConstantUsers();
    for (llvm::User *user : llvm::make_early_inc_range(narrow->users()))
      pass_state(expect<llvm::CallInst>(*user), *wider,
                 states.at(expect<llvm::CallInst>(user)->getFunction()));
    narrow->eraseFromParent();
  }
  for (llvm::CallInst *request : requests) {
    request->replaceAllUsesWith(states.at(request->getFunction()));
    request->eraseFromParent();
  }
  return !requests.empty();
}

} // namespace ferry::passes
