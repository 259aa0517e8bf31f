// On the host, libomp 19 and 22 count a team's waiting threads also outside its parallel regions. A
// worksharing loop there, such as `loop bind(parallel)`, would run only the first thread's share, and a
// barrier would never end. A target region's teams that may meet one get a limit of one thread.
#include "compiler/passes/analysis/static_loop.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "include/contract/pass_interface.h"

#include <llvm/Analysis/TargetLibraryInfo.h>

namespace ferry::passes {
namespace {

bool is_distribute(const StaticLoop &loop) {
  return loop.kind() == pass_interface::distribute_chunked ||
         loop.kind() == pass_interface::distribute_blocked;
}

/// For a function that the file does not define.
bool ignores_threads(llvm::CallBase &call, const llvm::TargetLibraryInfoImpl &library) {
  const llvm::Function &callee = *call.getCalledFunction();
  const auto has_prefix = [&callee](const char *prefix) { return callee.getName().starts_with(prefix); };
  if (has_prefix("__kmpc_for_static_init"))
    return is_distribute(StaticLoop(expect<llvm::CallInst>(call)));
  if (llvm::any_of(std::array{"__kmpc_dispatch_init", "__kmpc_barrier", "__kmpc_single"}, has_prefix))
    return false;
  llvm::LibFunc known{};
  return llvm::any_of(std::array{"llvm.", "__kmpc_", "omp_", "_Fortran", "__ferry_", "__cxa_"}, has_prefix) ||
         library.getLibFunc(callee, known);
}

/// The regions that it forks are arguments, and so are not followed.
bool may_share_work(llvm::Function &teams) {
  const llvm::TargetLibraryInfoImpl library{llvm::Triple(teams.getParent()->getTargetTriple())};
  llvm::SetVector<llvm::Function *> reached;
  reached.insert(&teams);
  for (std::size_t next = 0; next < reached.size(); ++next)
    for (llvm::CallBase *call : list_all<llvm::CallBase>(*reached[next])) {
      llvm::Function *callee = call->getCalledFunction();
      if (callee != nullptr && !callee->isDeclaration())
        reached.insert(callee);
      else if (!call->isInlineAsm() && (callee == nullptr || !ignores_threads(*call, library)))
        return true;
    }
  return false;
}

/// A target region has one `teams` construct, so a limit that its function states is that construct's.
void limit_to_one_thread(llvm::CallInst &fork) {
  llvm::IRBuilder<> builder(&fork);
  for (const char *entry : {"__kmpc_push_num_teams", "__kmpc_push_num_teams_51"})
    for (llvm::CallInst *clauses : calls_in(*fork.getFunction(), entry))
      return clauses->setArgOperand(clauses->arg_size() - 1, builder.getInt32(1));
  llvm::Value *location = fork.getArgOperand(0);
  llvm::Value *thread = call_runtime(builder, "__kmpc_global_thread_num", builder.getInt32Ty(), location);
  call_runtime(builder, "__kmpc_push_num_teams", nullptr,
               {location, thread, builder.getInt32(0), builder.getInt32(1)});
}

} // namespace

bool narrow_host_teams(llvm::Module &module) {
  bool changed = false;
  for (llvm::CallInst *fork : calls_to(module, "__kmpc_fork_teams")) {
    if (!fork->getFunction()->getName().starts_with(region_prefix) ||
        !may_share_work(expect<llvm::Function>(*fork->getArgOperand(microtask_argument))))
      continue;
    limit_to_one_thread(*fork);
    changed = true;
  }
  return changed;
}

} // namespace ferry::passes
