// What a lambda captures by reference is mapped with it, and so is the object of a captured `this`. Clang
// maps only what is in scope at the directive, and makes the scalars firstprivate, so that their changes are
// lost.
#include "compiler/clang/repairs.h"

#include <clang/AST/RecordLayout.h>

namespace ferry::front_end {
namespace {

const clang::CXXRecordDecl *closure_of(clang::QualType type) {
  const clang::CXXRecordDecl *record = type.getNonReferenceType()->getAsCXXRecordDecl();
  return record != nullptr && record->isLambda() ? record : nullptr;
}

/// The variables that the lambda captures by reference, each with the field that holds its address.
llvm::SmallVector<std::pair<clang::ValueDecl *, const clang::FieldDecl *>>
list_references(const clang::CXXRecordDecl &closure) {
  llvm::SmallVector<std::pair<clang::ValueDecl *, const clang::FieldDecl *>> references;
  for (const auto &[capture, field] : llvm::zip(closure.captures(), closure.fields()))
    if (capture.capturesVariable() && capture.getCaptureKind() == clang::LCK_ByRef &&
        !field->getType()->isVariablyModifiedType() &&
        field->getType().getNonReferenceType()->isObjectType() &&
        !field->getType().getNonReferenceType()->isIncompleteType())
      references.emplace_back(capture.getCapturedVar(), field);
  return references;
}

/// The lambdas that a target region uses, as expressions outside it.
llvm::SmallVector<clang::Expr *> list_lambdas(clang::OMPExecutableDirective &directive) {
  if (!clang::isOpenMPTargetExecutionDirective(directive.getDirectiveKind()))
    return {};
  llvm::SmallVector<clang::Expr *> lambdas;
  for (clang::Expr *captured :
       llvm::cast<clang::CapturedStmt>(directive.getAssociatedStmt())->capture_inits())
    if (captured != nullptr && captured->isGLValue() && closure_of(captured->getType()) != nullptr)
      lambdas.push_back(captured);
  return lambdas;
}

class CaptureMaps {
public:
  CaptureMaps(clang::ASTContext &context, Builder &builder, clang::SourceLocation place)
      : context_(context), builder_(builder), place_(place) {}

  /// Clang has the runtime attach the fields of the lambdas that the region names. The fields of a lambda
  /// that one of those captures need `attaches`.
  void add(const clang::CXXRecordDecl &closure, clang::Expr *address, bool attaches,
           llvm::ArrayRef<const clang::ValueDecl *> except) {
    for (const auto &[variable, field] : list_references(closure)) {
      if (llvm::is_contained(except, variable))
        continue;
      clang::Expr *text =
          clang::DeclRefExpr::Create(context_, {}, {}, variable, /*RefersToEnclosingVariableOrCapture=*/false,
                                     place_, field->getType().getNonReferenceType(), clang::VK_LValue);
      add_referent(text, *field, address, attaches);
    }
    for (const auto &[capture, field] : llvm::zip(closure.captures(), closure.fields()))
      if (capture.getCaptureKind() == clang::LCK_This)
        add_referent(
            name_object(context_,
                        clang::CXXThisExpr::Create(context_, place_, field->getType(), /*IsImplicit=*/false),
                        place_),
            *field, address, attaches);
  }

  void add_clauses(clang::OMPExecutableDirective &directive) const {
    add_implicit_map(context_, directive, read_, clang::OMPC_MAP_to);
    add_implicit_map(context_, directive, changed_, clang::OMPC_MAP_tofrom);
  }

private:
  /// `field` is the member of the closure at `address` that points at what `text` names.
  void add_referent(clang::Expr *text, const clang::FieldDecl &field, clang::Expr *address, bool attaches) {
    const clang::QualType type = text->getType();
    clang::Expr *offset =
        builder_.number(context_.toCharUnitsFromBits(context_.getFieldOffset(&field)).getQuantity());
    clang::Expr *holder = builder_.keep(builder_.combine(address, clang::BO_Add, offset));
    clang::Expr *start = builder_.keep(builder_.load_address(holder));
    const clang::CXXRecordDecl *inner = closure_of(type);
    MapItems &items =
        context_.getBaseElementType(type).isConstQualified() || type->isPointerType() || inner != nullptr
            ? read_
            : changed_;
    if (attaches)
      builder_.add_pointee(items, text, holder, builder_.size_of(type));
    else
      builder_.add_bytes(items, text, start, builder_.size_of(type));
    if (type->isObjectPointerType())
      builder_.add_pointee(items, text, start, builder_.number(std::int64_t{0}));
    if (inner != nullptr)
      add(*inner, start, /*attaches=*/true, {});
  }

  clang::ASTContext &context_;
  Builder &builder_;
  const clang::SourceLocation place_;
  MapItems read_;
  MapItems changed_;
};

/// The variables that the region or its explicit clauses name. The ordinary mapping rules apply to them.
llvm::SmallVector<const clang::ValueDecl *> list_named_variables(clang::OMPExecutableDirective &directive) {
  llvm::SmallVector<const clang::ValueDecl *> named;
  const auto note_name = [&named](clang::Stmt &statement) {
    if (const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(&statement))
      named.push_back(name->getDecl());
  };
  inspect(directive.getRawStmt(), note_name);
  for (clang::OMPClause *clause : directive.clauses())
    if (!clause->isImplicit())
      for (clang::Stmt *part : clause->children())
        inspect(part, note_name);
  return named;
}

} // namespace

void share_captured_variables(clang::ASTContext &context, clang::OMPExecutableDirective &directive) {
  const auto lambdas = list_lambdas(directive);
  if (lambdas.empty())
    return;
  const auto named = list_named_variables(directive);
  llvm::SmallVector<const clang::ValueDecl *> shared;
  for (const clang::Expr *lambda : lambdas)
    for (const auto &[variable, field] : list_references(*closure_of(lambda->getType())))
      if (!llvm::is_contained(named, variable))
        shared.push_back(variable);

  for (clang::OMPClause *&clause : compat::clauses_of(directive)) {
    auto *first = llvm::dyn_cast<clang::OMPFirstprivateClause>(clause);
    if (first == nullptr || !first->isImplicit())
      continue;
    llvm::SmallVector<clang::Expr *> items;
    llvm::SmallVector<clang::Expr *> copies;
    llvm::SmallVector<clang::Expr *> values;
    for (const auto &[item, copy, value] :
         llvm::zip(llvm::make_range(first->varlist_begin(), first->varlist_end()), first->private_copies(),
                   first->inits()))
      if (!llvm::is_contained(shared, named_variable(item))) {
        items.push_back(item);
        copies.push_back(copy);
        values.push_back(value);
      }
    clause = clang::OMPFirstprivateClause::Create(context, {}, {}, {}, items, copies, values,
                                                  first->getPreInitStmt());
  }
}

void map_captured_variables(clang::ASTContext &context, clang::OMPExecutableDirective &directive,
                            Builder &builder) {
  const auto lambdas = list_lambdas(directive);
  if (lambdas.empty())
    return;
  CaptureMaps maps(context, builder, directive.getBeginLoc());
  for (clang::Expr *lambda : lambdas)
    maps.add(*closure_of(lambda->getType()), builder.address_of(lambda), /*attaches=*/false,
             list_named_variables(directive));
  maps.add_clauses(directive);
}

} // namespace ferry::front_end
