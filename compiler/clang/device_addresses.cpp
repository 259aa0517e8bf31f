// Clang gets `use_device_ptr` and `use_device_addr` wrong for some members and references.
#include "compiler/clang/repairs.h"
#include "include/contract/construct_arguments.h"

#include <clang/AST/ExprOpenMP.h>

namespace ferry::front_end {
namespace {

template <class Clause> bool names_member(const clang::OMPExecutableDirective &directive) {
  return llvm::any_of(directive.getClausesOfKind<Clause>(), [](const Clause *clause) {
    return llvm::any_of(clause->all_decls(), [](const clang::ValueDecl *variable) {
      return llvm::isa_and_present<clang::FieldDecl>(variable);
    });
  });
}

bool is_mapped(const clang::OMPExecutableDirective &directive, const clang::ValueDecl *variable) {
  return llvm::any_of(directive.getClausesOfKind<clang::OMPMapClause>(), [variable](const auto *clause) {
    return llvm::any_of(clause->all_components(),
                        [variable](const auto &part) { return part.getAssociatedDeclaration() == variable; });
  });
}

bool is_miscompiled(const clang::OMPExecutableDirective &directive, const clang::ValueDecl &variable,
                    Parts parts) {
  // Clang 19 keeps only a variable's conversion to a pointer, and nothing of a member's section.
  const bool is_section =
      llvm::isa<clang::ArraySectionExpr, clang::ImplicitCastExpr>(parts.front().getAssociatedExpression());
  const clang::QualType type = variable.getType();
  if (llvm::isa<clang::FieldDecl>(variable))
    return type.getNonReferenceType()->isPointerType() || is_mapped(directive, &variable);
  return is_section && type.getNonReferenceType()->isArrayType() &&
         (type->isReferenceType() || variable.isCXXClassMember());
}

} // namespace

void refuse_wrong_device_addresses(clang::ASTContext &context,
                                   const clang::OMPExecutableDirective &directive) {
  for (const auto *clause : directive.getClausesOfKind<clang::OMPUseDeviceAddrClause>())
    for (const auto &[variable, parts, mapper] : clause->component_lists())
      if (variable != nullptr && is_miscompiled(directive, *variable, parts))
        refuse(context, clause->getBeginLoc(),
               "clang would give '" + variable->getName() +
                   "' a wrong device address here; name a pointer to its data in 'use_device_ptr'");
}

// Under a false condition the region's copy of such a member has no value. So the condition chooses between
// the device and the host, for which the runtime does nothing.
void choose_device_by_condition(clang::ASTContext &context, clang::OMPExecutableDirective &directive,
                                const Builder &builder) {
  const auto *condition =
      directive.hasClausesOfKind<clang::OMPIfClause>() && llvm::isa<clang::OMPTargetDataDirective>(directive)
          ? directive.getSingleClause<clang::OMPIfClause>()
          : nullptr;
  if (condition == nullptr || !(names_member<clang::OMPUseDevicePtrClause>(directive) ||
                                names_member<clang::OMPUseDeviceAddrClause>(directive)))
    return;
  const auto *named = directive.getSingleClause<clang::OMPDeviceClause>();
  clang::Expr *device =
      builder.select(condition->getCondition(),
                     named != nullptr ? named->getDevice() : builder.number(abi::no_device_clause),
                     builder.number(abi::named_host));
  llvm::SmallVector<clang::OMPClause *> clauses(directive.clauses());
  llvm::erase_if(clauses, llvm::IsaPred<clang::OMPIfClause, clang::OMPDeviceClause>);
  clauses.push_back(new (context) clang::OMPDeviceClause(clang::OMPC_DEVICE_unknown, device, nullptr,
                                                         llvm::omp::OMPD_unknown, {}, {}, {}, {}));
  compat::set_clauses(context, directive, clauses);
}

} // namespace ferry::front_end
