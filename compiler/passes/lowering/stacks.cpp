#include "compiler/passes/lowering/stacks.h"

#include "compiler/passes/analysis/solo_mode.h"
#include "compiler/passes/analysis/team_variables.h"
#include "compiler/passes/ir.h"

namespace ferry::passes {
namespace {

constexpr unsigned bytes_for_each_variable = 2048;

unsigned count_variables(const Functions &functions) {
  unsigned count = 0;
  for (llvm::Function *function : functions)
    if (!function->hasFnAttribute(attribute::runtime))
      count += calls_in(*function, stack_entry).size();
  return count;
}

unsigned choose_size(unsigned variables, unsigned largest) {
  return variables == 0 ? 0 : std::min((std::min(variables, largest) + 1) * bytes_for_each_variable, largest);
}

} // namespace

void add_stacks(llvm::Instruction &place, const contract::KernelFacts &facts, const CallGraph &graph) {
  // The GPU reserves a thread's stack for all the threads that it could run at once. A team's takes from the
  // cache.
  constexpr unsigned largest_own = 16 * 1024;
  constexpr unsigned largest_shared = 8 * 1024;
  llvm::Function &kernel = *place.getFunction();
  const auto is_region = [](const llvm::Function &function) {
    return function.hasFnAttribute(attribute::region);
  };
  Functions sequential;
  Functions parallel;
  for (llvm::Function *function : graph.reachable_from(kernel, is_region))
    if (is_region(*function))
      parallel.set_union(graph.reachable_from(*function));
    else
      (facts.mode == contract::Mode::solo || facts.mode == contract::Mode::bare ? parallel : sequential)
          .insert(function);
  const unsigned own = choose_size(count_variables(parallel), largest_own);
  const unsigned shared = choose_size(count_variables(sequential), largest_shared);
  if (own == 0 && shared == 0)
    return;

  const llvm::Align alignment(16);
  llvm::IRBuilder<> builder(&place);
  llvm::Value *none = llvm::ConstantPointerNull::get(builder.getPtrTy());
  call_runtime(builder, "__ferry_begin_stacks", nullptr,
               {own != 0 ? add_bytes(kernel, own, alignment) : none, builder.getInt32(own),
                shared != 0
                    ? add_team_variable(kernel, llvm::ArrayType::get(builder.getInt8Ty(), shared), alignment)
                    : none,
                builder.getInt32(shared),
                builder.getInt1(facts.has_heap_variables == 0 && facts.mode != contract::Mode::bare)});
}

} // namespace ferry::passes
