// A `loop` construct that binds to teams is compiled like `distribute`, with one thread in each team. Its
// body cannot tell teams from threads, so if the region has nothing else, each of the threads may be a team.
// Only the syntax tree says that it is a `loop`.
#include "compiler/clang/repairs.h"
#include "include/contract/annotations.h"

namespace ferry::front_end {
namespace {

/// Returns false if the statement has anything besides `loop` constructs that the program could notice.
bool collect_loops(clang::ASTContext &context, clang::Stmt *statement,
                   llvm::SmallVectorImpl<clang::OMPLoopDirective *> &loops) {
  const auto has_only_loops = [&](clang::Stmt *inner) { return collect_loops(context, inner, loops); };
  if (auto *loop = llvm::dyn_cast<clang::OMPLoopDirective>(statement)) {
    loops.push_back(loop);
    return compat::is_loop_construct(*loop);
  }
  if (const auto *expression = llvm::dyn_cast<clang::Expr>(statement))
    return !expression->HasSideEffects(context);
  return llvm::isa<clang::CompoundStmt, clang::DeclStmt, clang::NullStmt, clang::IfStmt>(statement) &&
         llvm::all_of(statement->children(), has_only_loops);
}

} // namespace

void mark_concurrent_loops(clang::ASTContext &context, clang::OMPExecutableDirective &directive) {
  if (!clang::isOpenMPTeamsDirective(directive.getDirectiveKind()))
    return;
  clang::Stmt *region = llvm::isa<clang::OMPLoopDirective>(directive) ? &directive : directive.getRawStmt();
  llvm::SmallVector<clang::OMPLoopDirective *> loops;
  if (!collect_loops(context, region, loops))
    return;
  for (const clang::OMPLoopDirective *loop : loops) {
    const bool has_two_bounds = clang::isOpenMPLoopBoundSharingDirective(loop->getDirectiveKind());
    annotate(context, has_two_bounds ? loop->getCombinedLowerBoundVariable() : loop->getLowerBoundVariable(),
             annotation::concurrent_loop);
  }
}

} // namespace ferry::front_end
