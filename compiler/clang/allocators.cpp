// On a GPU, some allocators make clang turn a local variable into one static variable. All threads and teams
// then share it, and with `omp_const_mem_alloc` cannot write it. An allocator is only a hint about the kind
// of memory, so such a variable becomes an ordinary one. An `allocate` directive with `omp_pteam_mem_alloc`
// is kept, as programs use it to ask for shared memory.
#include "compiler/clang/repairs.h"

#include <clang/AST/Attr.h>

namespace ferry::front_end {
namespace {

void make_ordinary(clang::ASTContext &context, clang::VarDecl &variable) {
  const auto *allocation = variable.getAttr<clang::OMPAllocateDeclAttr>();
  if (allocation == nullptr)
    return;
  clang::Expr *alignment = allocation->getAlignment();
  variable.dropAttr<clang::OMPAllocateDeclAttr>();
  if (alignment != nullptr)
    variable.addAttr(clang::AlignedAttr::CreateImplicit(context, /*IsAlignmentExpr=*/true, alignment));
}

template <class Clause, class Copies>
void make_copies_ordinary(clang::ASTContext &context, clang::OMPExecutableDirective &directive,
                          Copies copies_of) {
  for (const Clause *clause : directive.getClausesOfKind<Clause>())
    for (const clang::Expr *copy : copies_of(*clause))
      if (const auto *variable = llvm::dyn_cast_or_null<clang::VarDecl>(named_variable(copy)))
        make_ordinary(context, *const_cast<clang::VarDecl *>(variable));
}

} // namespace

// On a CPU, libomp has no memory for the allocators of a team, and returns null.
void drop_allocators(clang::ASTContext &context, clang::DeclStmt &declarations, bool is_for_gpu) {
  using Allocation = clang::OMPAllocateDeclAttr;
  for (clang::Decl *declaration : declarations.decls()) {
    auto *variable = llvm::dyn_cast<clang::VarDecl>(declaration);
    const auto *allocation =
        variable != nullptr && variable->hasLocalStorage() ? variable->getAttr<Allocation>() : nullptr;
    if (allocation == nullptr)
      continue;
    const bool is_of_team = allocation->getAllocatorType() == Allocation::OMPPTeamMemAlloc;
    if (is_for_gpu ? !is_of_team
                   : is_of_team || allocation->getAllocatorType() == Allocation::OMPCGroupMemAlloc ||
                         allocation->getAllocatorType() == Allocation::OMPThreadMemAlloc)
      make_ordinary(context, *variable);
  }
}

// Clang creates the allocators of `uses_allocators` only for CPUs, and passes them to no region of a combined
// construct. Elsewhere it crashes at the first use of the variable.
void refuse_own_allocators(clang::ASTContext &context, clang::OMPExecutableDirective &directive) {
  const auto is_gpu = [](const llvm::Triple &target) { return target.isNVPTX(); };
  if (const auto kind = directive.getDirectiveKind();
      !clang::isOpenMPParallelDirective(kind) && !clang::isOpenMPTeamsDirective(kind) &&
      llvm::none_of(context.getLangOpts().OMPTargetTriples, is_gpu))
    return;
  llvm::SmallPtrSet<const clang::ValueDecl *, 4> own;
  for (const auto *clause : directive.getClausesOfKind<clang::OMPUsesAllocatorsClause>())
    for (unsigned index = 0; index < clause->getNumberOfAllocators(); ++index)
      if (const auto item = clause->getAllocatorData(index); item.AllocatorTraits != nullptr)
        own.insert(named_variable(item.Allocator));
  if (own.empty())
    return;
  inspect(&directive, [&](clang::Stmt &statement) {
    const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(&statement);
    if (name != nullptr && name->isNonOdrUse() == clang::NOUR_None && own.erase(name->getDecl()))
      refuse(context, name->getLocation(),
             "clang does not create the allocators of 'uses_allocators' here; declare '" +
                 name->getDecl()->getName() + "' in the region, and set it with omp_init_allocator");
  });
}

void drop_allocators(clang::ASTContext &context, clang::OMPExecutableDirective &directive) {
  const auto private_copies = [](const auto &clause) { return clause.private_copies(); };
  const auto privates = [](const auto &clause) { return clause.privates(); };
  make_copies_ordinary<clang::OMPPrivateClause>(context, directive, private_copies);
  make_copies_ordinary<clang::OMPFirstprivateClause>(context, directive, private_copies);
  make_copies_ordinary<clang::OMPLastprivateClause>(context, directive, private_copies);
  make_copies_ordinary<clang::OMPReductionClause>(context, directive, privates);
  make_copies_ordinary<clang::OMPLinearClause>(context, directive, privates);
}

} // namespace ferry::front_end
