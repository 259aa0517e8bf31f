// Under Kokkos, RAJA and their kin, one directive in a template launches all of a program's kernels. Such a
// directive takes the place in the source of the lambda or functor that the template was given, so that
// kernels' names, messages and profiles have the user's line.
#include "compiler/clang/repairs.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>

namespace ferry::front_end {
namespace {

class FunctorSearch {
public:
  explicit FunctorSearch(const clang::ASTContext &context)
      : context_(context), sources_(context.getSourceManager()) {}

  /// Looks at the template arguments of the declaration, and of those around it.
  void search_scope(const clang::DeclContext *scope) {
    for (; scope != nullptr && seen_.insert(scope).second; scope = scope->getParent())
      if (const auto *record = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(scope))
        search_arguments(record->getTemplateArgs().asArray());
      else if (const auto *function = llvm::dyn_cast<clang::FunctionDecl>(scope);
               function != nullptr && function->getTemplateSpecializationArgs() != nullptr)
        search_arguments(function->getTemplateSpecializationArgs()->asArray());
  }

  clang::SourceLocation found() const { return found_; }

private:
  void search_arguments(llvm::ArrayRef<clang::TemplateArgument> arguments) {
    for (const clang::TemplateArgument &argument : arguments)
      if (argument.getKind() == clang::TemplateArgument::Pack)
        search_arguments(argument.getPackAsArray());
      else if (argument.getKind() == clang::TemplateArgument::Type)
        search_type(argument.getAsType().getNonReferenceType());
  }

  /// A library wraps the user's functor in its own, so the first one that holds no other is taken.
  void search_type(clang::QualType type) {
    const clang::CXXRecordDecl *record = type->getAsCXXRecordDecl();
    if (record == nullptr || !record->hasDefinition() || found_.isValid())
      return;
    const clang::SourceLocation place = sources_.getExpansionLoc(record->getLocation());
    const bool is_callable =
        !record->lookup(context_.DeclarationNames.getCXXOperatorName(clang::OO_Call)).empty();
    if (!is_callable || !sources_.isInMainFile(place))
      search_scope(record);
    // An array class is called with its subscripts, and returns a reference.
    const auto returns_reference = [](const clang::NamedDecl *call) {
      return call->getAsFunction() != nullptr && call->getAsFunction()->getReturnType()->isReferenceType();
    };
    if (is_callable && found_.isInvalid() && !sources_.isInSystemHeader(place) &&
        llvm::none_of(record->lookup(context_.DeclarationNames.getCXXOperatorName(clang::OO_Call)),
                      returns_reference))
      found_ = place;
  }

  const clang::ASTContext &context_;
  const clang::SourceManager &sources_;
  llvm::DenseSet<const clang::DeclContext *> seen_;
  clang::SourceLocation found_;
};

} // namespace

void locate_at_functor(clang::ASTContext &context, clang::OMPExecutableDirective &target,
                       const clang::FunctionDecl &function) {
  FunctorSearch search(context);
  search.search_scope(&function);
  if (search.found().isValid())
    target.setLocStart(search.found());
}

} // namespace ferry::front_end
