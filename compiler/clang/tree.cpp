#include "compiler/clang/tree.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclOpenMP.h>
#include <clang/AST/ExprOpenMP.h>

namespace ferry::front_end {

void walk(clang::Stmt *&statement, llvm::function_ref<void(clang::Stmt *&)> visit) {
  if (statement == nullptr)
    return;
  if (auto *captured = llvm::dyn_cast<clang::CapturedStmt>(statement)) {
    // A captured statement's children are only its captures.
    clang::Stmt *body = captured->getCapturedStmt();
    walk(body, visit);
    compat::set_body(*captured, body);
  } else {
    for (clang::Stmt *&child : statement->children())
      walk(child, visit);
  }
  visit(statement);
}

void inspect(clang::Stmt *statement, llvm::function_ref<void(clang::Stmt &)> visit) {
  walk(statement, [visit](clang::Stmt *&inner) { visit(*inner); });
}

const clang::ValueDecl *named_variable(const clang::Expr *expression) {
  const auto *name = llvm::dyn_cast_or_null<clang::DeclRefExpr>(
      expression != nullptr ? expression->IgnoreParenImpCasts() : nullptr);
  return name != nullptr ? name->getDecl() : nullptr;
}

const clang::ValueDecl *find_own_member(const clang::Expr *item) {
  const auto *member = llvm::dyn_cast<clang::MemberExpr>(item->IgnoreParenImpCasts());
  return member != nullptr && llvm::isa<clang::CXXThisExpr>(member->getBase()->IgnoreParenImpCasts())
             ? member->getMemberDecl()
             : nullptr;
}

bool can_evaluate_outside(const clang::OMPClause &clause, clang::Expr *item) {
  bool can = true;
  inspect(clause.isImplicit() ? item : nullptr,
          [&can](const clang::Stmt &part) { can &= !llvm::isa<clang::DeclRefExpr>(part); });
  return can;
}

clang::Expr *name_object(clang::ASTContext &context, clang::Expr *pointer, clang::SourceLocation place) {
  return clang::UnaryOperator::Create(context, pointer, clang::UO_Deref, pointer->getType()->getPointeeType(),
                                      clang::VK_LValue, clang::OK_Ordinary, place, /*CanOverflow=*/false, {});
}

void drop_nowait(clang::ASTContext &context, clang::OMPExecutableDirective &directive) {
  llvm::SmallVector<clang::OMPClause *> clauses(directive.clauses());
  llvm::erase_if(clauses, llvm::IsaPred<clang::OMPNowaitClause>);
  compat::set_clauses(context, directive, clauses);
}

void annotate(clang::ASTContext &context, const clang::Expr *variable, llvm::StringRef annotation) {
  const_cast<clang::ValueDecl *>(named_variable(variable))
      ->addAttr(clang::AnnotateAttr::CreateImplicit(context, annotation, nullptr, 0));
}

void compile_function(clang::FunctionDecl &function, clang::ASTConsumer &code_generator) {
  using DeclareTarget = clang::OMPDeclareTargetDeclAttr;
  clang::ASTContext &context = function.getASTContext();
  function.addAttr(clang::UsedAttr::CreateImplicit(context));
  if (context.getLangOpts().OpenMPIsTargetDevice && !DeclareTarget::isDeclareTargetDeclaration(&function))
    function.addAttr(DeclareTarget::CreateImplicit(context, DeclareTarget::MT_To, DeclareTarget::DT_Any,
                                                   nullptr,
                                                   /*Indirect=*/false, /*Level=*/0));
  code_generator.HandleTopLevelDecl(clang::DeclGroupRef(&function));
}

void refuse(clang::ASTContext &context, clang::SourceLocation place, const llvm::Twine &message) {
  clang::DiagnosticsEngine &diagnostics = context.getDiagnostics();
  diagnostics.Report(place, diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error, "%0"))
      << message.str();
}

void MapItems::add(clang::Expr *text, clang::ValueDecl *variable, Components parts, clang::Expr *mapper) {
  texts.push_back(text);
  variables.push_back(variable);
  components.push_back(std::move(parts));
  mappers.push_back(mapper);
}

clang::OMPMapClause *with_items(clang::ASTContext &context, clang::OMPMapClause &model,
                                const MapItems &items) {
  return clang::OMPMapClause::Create(context, {model.getBeginLoc(), model.getLParenLoc(), model.getEndLoc()},
                                     items.texts, items.variables, items.components, items.mappers, nullptr,
                                     model.getMapTypeModifiers(), model.getMapTypeModifiersLoc(),
                                     model.getMapperQualifierLoc(), model.getMapperIdInfo(),
                                     model.getMapType(), model.isImplicitMapType(), model.getMapLoc());
}

clang::OMPClause *make_implicit_map(clang::ASTContext &context, const MapItems &items,
                                    clang::OpenMPMapClauseKind type) {
  const llvm::SmallVector<clang::OpenMPMapModifierKind> modifiers(clang::NumberOfOMPMapClauseModifiers,
                                                                  clang::OMPC_MAP_MODIFIER_unknown);
  const llvm::SmallVector<clang::SourceLocation> places(modifiers.size());
  // A clause without a source location is implicit.
  return clang::OMPMapClause::Create(context, {}, items.texts, items.variables, items.components,
                                     items.mappers, nullptr, modifiers, places, {}, {}, type,
                                     /*TypeIsImplicit=*/true, {});
}

void add_implicit_map(clang::ASTContext &context, clang::OMPExecutableDirective &directive,
                      const MapItems &items, clang::OpenMPMapClauseKind type) {
  if (items.texts.empty())
    return;
  llvm::SmallVector<clang::OMPClause *> clauses(directive.clauses());
  clauses.push_back(make_implicit_map(context, items, type));
  compat::set_clauses(context, directive, clauses);
}

clang::Expr *Builder::cast(clang::Expr *value, clang::QualType type, clang::CastKind kind) const {
  return clang::ImplicitCastExpr::Create(context_, type, kind, value, nullptr, clang::VK_PRValue, {});
}

clang::Expr *Builder::read(clang::Expr *object) const {
  return object->isGLValue() ? cast(object, object->getType().getUnqualifiedType(), clang::CK_LValueToRValue)
                             : object;
}

clang::Expr *Builder::number(std::int64_t value) const {
  return clang::IntegerLiteral::Create(context_, llvm::APInt(64, value, /*isSigned=*/true), context_.LongTy,
                                       place_);
}

clang::Expr *Builder::number(clang::Expr *integer_or_pointer) const {
  const bool is_pointer = integer_or_pointer->getType()->isPointerType();
  return cast(read(integer_or_pointer), context_.LongTy,
              is_pointer ? clang::CK_PointerToIntegral : clang::CK_IntegralCast);
}

clang::Expr *Builder::address_of(clang::Expr *object) const {
  return number(clang::UnaryOperator::Create(context_, object, clang::UO_AddrOf,
                                             context_.getPointerType(object->getType()), clang::VK_PRValue,
                                             clang::OK_Ordinary, place_, /*CanOverflow=*/false, {}));
}

clang::Expr *Builder::size_of(clang::QualType type) const {
  return number(new (context_) clang::UnaryExprOrTypeTraitExpr(
      clang::UETT_SizeOf, context_.getTrivialTypeSourceInfo(type), context_.getSizeType(), place_, place_));
}

clang::Expr *Builder::combine(clang::Expr *left, clang::BinaryOperatorKind operation,
                              clang::Expr *right) const {
  return clang::BinaryOperator::Create(context_, left, right, operation, context_.LongTy, clang::VK_PRValue,
                                       clang::OK_Ordinary, place_, {});
}

clang::Expr *Builder::select(clang::Expr *condition, clang::Expr *yes, clang::Expr *no) const {
  return new (context_) clang::ConditionalOperator(condition, place_, yes, place_, no, yes->getType(),
                                                   clang::VK_PRValue, clang::OK_Ordinary);
}

clang::Expr *Builder::choose(clang::Expr *left, clang::BinaryOperatorKind comparison,
                             clang::Expr *right) const {
  return select(combine(left, comparison, right), left, right);
}

clang::Expr *Builder::load_address(clang::Expr *address) const {
  clang::Expr *pointer =
      cast(address, context_.getPointerType(context_.VoidPtrTy), clang::CK_IntegralToPointer);
  return number(clang::UnaryOperator::Create(context_, pointer, clang::UO_Deref, context_.VoidPtrTy,
                                             clang::VK_LValue, clang::OK_Ordinary, place_,
                                             /*CanOverflow=*/false, {}));
}

clang::Expr *Builder::guard(clang::Expr *value) {
  if (clang::OMPExecutableDirective *directive = std::exchange(guarded_, nullptr))
    for (const auto *clause : directive->getClausesOfKind<clang::OMPIfClause>()) {
      // The clause takes its value from the new variable, so that it is evaluated once.
      auto *captured = llvm::dyn_cast_if_present<clang::OMPCapturedExprDecl>(
          const_cast<clang::ValueDecl *>(named_variable(clause->getCondition())));
      condition_ = keep(read(captured != nullptr ? captured->getInit() : clause->getCondition()));
      if (captured != nullptr)
        captured->setInit(condition_);
      else
        *const_cast<clang::OMPIfClause *>(clause)->children().begin() = condition_;
    }
  if (condition_ == nullptr)
    return value;
  return select(condition_, value, new (context_) clang::ImplicitValueInitExpr(value->getType()));
}

clang::DeclRefExpr *Builder::declare(clang::Expr *value) {
  value = guard(value);
  const clang::QualType type = value->getType();
  auto *variable =
      clang::VarDecl::Create(context_, &function_, place_, place_, &context_.Idents.get(".ferry"), type,
                             context_.getTrivialTypeSourceInfo(type), clang::SC_None);
  variable->setImplicit();
  variable->setIsUsed();
  variable->setInit(value);
  declarations_.push_back(new (context_) clang::DeclStmt(clang::DeclGroupRef(variable), place_, place_));
  return clang::DeclRefExpr::Create(context_, {}, {}, variable, /*RefersToEnclosingVariableOrCapture=*/false,
                                    place_, type, clang::VK_LValue);
}

clang::Expr *Builder::keep(clang::Expr *value) { return read(declare(value)); }

clang::Expr *Builder::section(clang::Expr *pointer, clang::Expr *first, clang::Expr *length) const {
  return new (context_)
      clang::ArraySectionExpr(read(pointer), first, length, nullptr, context_.ArraySectionTy,
                              clang::VK_LValue, clang::OK_Ordinary, place_, {}, place_);
}

void Builder::add_bytes(MapItems &items, clang::Expr *text, clang::Expr *start, clang::Expr *size,
                        clang::Expr *mapper) {
  add_part(items, text, start, number(std::int64_t{0}), size, mapper);
}

void Builder::add_part(MapItems &items, clang::Expr *text, clang::Expr *base, clang::Expr *offset,
                       clang::Expr *size, clang::Expr *mapper) {
  clang::DeclRefExpr *pointer =
      declare(cast(base, context_.getPointerType(context_.CharTy), clang::CK_IntegralToPointer));
  MapItems::Components parts;
  parts.emplace_back(section(pointer, offset, keep(size)), nullptr, false);
  parts.emplace_back(pointer, pointer->getDecl(), false);
  items.add(text, pointer->getDecl(), parts, mapper);
}

void Builder::add_pointee(MapItems &items, clang::Expr *text, clang::Expr *place, clang::Expr *size) {
  const clang::QualType bytes = context_.getPointerType(context_.CharTy);
  clang::DeclRefExpr *outer =
      declare(cast(place, context_.getPointerType(bytes), clang::CK_IntegralToPointer));
  auto *pointer = new (context_) clang::ArraySubscriptExpr(read(outer), number(std::int64_t{0}), bytes,
                                                           clang::VK_LValue, clang::OK_Ordinary, place_);
  MapItems::Components parts;
  parts.emplace_back(section(pointer, number(std::int64_t{0}), keep(size)), nullptr, false);
  parts.emplace_back(pointer, nullptr, false);
  parts.emplace_back(outer, outer->getDecl(), false);
  items.add(text, outer->getDecl(), parts);
}

clang::Stmt *Builder::declare_before(clang::Stmt *directive) {
  if (declarations_.empty())
    return directive;
  declarations_.push_back(directive);
  return clang::CompoundStmt::Create(context_, declarations_, {}, directive->getBeginLoc(),
                                     directive->getEndLoc());
}

} // namespace ferry::front_end
