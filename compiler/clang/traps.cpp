// Warns of code that is valid, but does not do what its author expects.
#include "compiler/clang/repairs.h"

#include <clang/Basic/SourceManager.h>

namespace ferry::front_end {
namespace {

void warn(clang::DiagnosticsEngine &diagnostics, clang::SourceLocation place, const llvm::Twine &message) {
  // The code is valid, and no flag could turn this warning off, so -Werror must not make it an error.
  const bool are_errors = diagnostics.getWarningsAsErrors();
  diagnostics.setWarningsAsErrors(false);
  diagnostics.Report(place, diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Warning, "%0"))
      << message.str();
  diagnostics.setWarningsAsErrors(are_errors);
}

/// "reduction into", "assignment to", or null if the region does neither.
const char *find_change(clang::OMPExecutableDirective &target, const clang::ValueDecl &variable) {
  const char *change = nullptr;
  bool has_copy = false;
  inspect(target.getRawStmt(), [&](clang::Stmt &statement) {
    if (const auto *inner = llvm::dyn_cast<clang::OMPExecutableDirective>(&statement)) {
      if (llvm::is_contained(variables_in<clang::OMPReductionClause>(*inner), &variable))
        change = "reduction into";
      has_copy |= llvm::is_contained(variables_in<clang::OMPPrivateClause>(*inner), &variable);
    }
    const auto *assignment = llvm::dyn_cast<clang::BinaryOperator>(&statement);
    const auto *step = llvm::dyn_cast<clang::UnaryOperator>(&statement);
    const clang::Expr *changed = assignment != nullptr && assignment->isAssignmentOp() ? assignment->getLHS()
                                 : step != nullptr && step->isIncrementDecrementOp()   ? step->getSubExpr()
                                                                                       : nullptr;
    if (change == nullptr && changed != nullptr && named_variable(changed) == &variable)
      change = "assignment to";
  });
  return has_copy ? nullptr : change;
}

/// Finds whether the first thing that the host does with a variable, after a directive, is to read it.
class NextUse {
public:
  NextUse(const clang::Stmt &directive, const clang::ValueDecl &variable)
      : directive_(directive), variable_(variable) {}

  bool is_read(const clang::Stmt *body) {
    visit(body);
    return is_read_.value_or(false);
  }

private:
  void visit(const clang::Stmt *statement) {
    if (statement == nullptr || is_read_)
      return;
    if (const auto *directive = llvm::dyn_cast<clang::OMPExecutableDirective>(statement)) {
      has_passed_ |= directive == &directive_;
      if (directive->hasAssociatedStmt() &&
          !clang::isOpenMPTargetExecutionDirective(directive->getDirectiveKind()))
        visit(directive->getRawStmt());
      return;
    }
    const auto *assignment = llvm::dyn_cast<clang::BinaryOperator>(statement);
    if (assignment != nullptr && assignment->getOpcode() == clang::BO_Assign &&
        named_variable(assignment->getLHS()) == &variable_) {
      visit(assignment->getRHS());
      if (has_passed_)
        is_read_ = is_read_.value_or(false);
      return;
    }
    const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(statement);
    if (has_passed_ && name != nullptr && name->getDecl() == &variable_)
      is_read_ = true;
    for (const clang::Stmt *child : statement->children())
      visit(child);
  }

  const clang::Stmt &directive_;
  const clang::ValueDecl &variable_;
  bool has_passed_ = false;
  std::optional<bool> is_read_;
};

} // namespace

void warn_of_lost_values(clang::ASTContext &context, clang::OMPExecutableDirective &target,
                         const clang::FunctionDecl &function) {
  if (!clang::isOpenMPTargetExecutionDirective(target.getDirectiveKind()) ||
      target.hasClausesOfKind<clang::OMPDefaultmapClause>())
    return;
  for (const auto *clause : target.getClausesOfKind<clang::OMPFirstprivateClause>())
    for (const clang::Expr *item : llvm::make_range(clause->varlist_begin(), clause->varlist_end())) {
      const clang::ValueDecl *variable = named_variable(item);
      if (!clause->isImplicit() || variable == nullptr || variable->isImplicit() ||
          !variable->getType().getNonReferenceType()->isArithmeticType())
        continue;
      const char *change = find_change(target, *variable);
      if (change != nullptr && NextUse(target, *variable).is_read(function.getBody()))
        warn(context.getDiagnostics(), target.getBeginLoc(),
             llvm::Twine("this target construct's ") + change + " '" + variable->getName() +
                 "' is lost, as a scalar that no clause names is firstprivate; add 'map(tofrom: " +
                 variable->getName() + ")', or 'firstprivate(" + variable->getName() + ")' if that is meant");
    }
}

void IgnoredOpenAcc::watch(clang::Preprocessor &preprocessor) {
  struct Watcher final : clang::PPCallbacks {
    Watcher(const clang::SourceManager &given_sources, clang::SourceLocation &given_first)
        : sources(given_sources), first(given_first) {}

    void PragmaDirective(clang::SourceLocation place, clang::PragmaIntroducerKind kind) override {
      if (first.isValid() || kind != clang::PIK_HashPragma || sources.isInSystemHeader(place))
        return;
      const auto [file, offset] = sources.getDecomposedSpellingLoc(place);
      llvm::StringRef text = sources.getBufferData(file).substr(offset).ltrim("# \t");
      if (text.consume_front("pragma") && text.ltrim().starts_with("acc "))
        first = place;
    }

    const clang::SourceManager &sources;
    clang::SourceLocation &first;
  };
  if (!preprocessor.getLangOpts().OpenACC)
    preprocessor.addPPCallbacks(std::make_unique<Watcher>(preprocessor.getSourceManager(), first_));
}

void IgnoredOpenAcc::report(clang::DiagnosticsEngine &diagnostics) const {
  if (first_.isValid())
    warn(diagnostics, first_,
         "OpenACC directives are ignored, so this file's loops run on the host; build the program's OpenMP "
         "version");
}

} // namespace ferry::front_end
