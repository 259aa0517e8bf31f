// A task has finished before its creator goes on, so its record can be a variable of the creator's. The
// runtime is also told whose task it is: flang's bodies have another type than clang's, and a GPU must call a
// function by its own type.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "include/contract/pass_interface.h"

#include <llvm/Analysis/ConstantFolding.h>

namespace ferry::passes {
namespace {

std::optional<std::uint64_t> constant_argument(llvm::CallInst &call, unsigned index) {
  auto *given = llvm::dyn_cast<llvm::Constant>(call.getArgOperand(index));
  const auto *number =
      given != nullptr
          ? llvm::dyn_cast<llvm::ConstantInt>(llvm::ConstantFoldConstant(given, call.getDataLayout()))
          : nullptr;
  return number != nullptr ? std::optional(number->getZExtValue()) : std::nullopt;
}

bool is_taskloop_template(const llvm::CallInst &task) {
  return llvm::any_of(task.users(), [](const llvm::User *user) {
    const auto *call = llvm::dyn_cast<llvm::CallInst>(user);
    return call != nullptr && call->getCalledOperand()->getName().starts_with("__kmpc_taskloop");
  });
}

void place_record(llvm::CallInst &call, bool is_fortran) {
  constexpr unsigned flags_argument = 2;
  constexpr unsigned size_argument = 3;
  constexpr unsigned shared_size_argument = 4;
  constexpr unsigned body_argument = 5;
  constexpr std::uint64_t least_alignment = 16;
  constexpr std::uint64_t most_alignment = 256;
  require(call.arg_size() == body_argument + 1);
  const auto own_size = constant_argument(call, size_argument);
  const auto shared_size = constant_argument(call, shared_size_argument);
  if (!own_size || !shared_size)
    return refuse(call, "in GPU code, the size of a task's variables must be a constant");
  // The compiler does not say how the record is aligned, but a type's alignment divides its size.
  const llvm::Align alignment(std::max(llvm::MinAlign(*own_size, most_alignment), least_alignment));
  const std::uint64_t task_size = llvm::alignTo(*own_size, least_alignment);
  const std::uint64_t start = llvm::alignTo(pass_interface::task_header_size, alignment);
  const std::uint64_t room = llvm::alignTo(start + task_size + *shared_size, alignment);

  llvm::IRBuilder<> builder(&call);
  llvm::Value *memory =
      add_bytes(*call.getFunction(), is_taskloop_template(call) ? 2 * room : room, alignment);
  llvm::Value *task = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), memory, start);
  call_runtime(builder, "__ferry_make_task", nullptr,
               {task, call.getArgOperand(flags_argument), builder.getInt1(is_fortran),
                builder.getInt32(task_size), builder.getInt32(*shared_size), builder.getInt32(room),
                call.getArgOperand(body_argument)});
  call.replaceAllUsesWith(task);
  call.eraseFromParent();
}

} // namespace

bool place_task_records(llvm::Module &module) {
  const auto calls = calls_to(module, "__kmpc_omp_task_alloc");
  for (llvm::CallInst *call : calls)
    place_record(*call, is_from_flang(module));
  return !calls.empty();
}

} // namespace ferry::passes
