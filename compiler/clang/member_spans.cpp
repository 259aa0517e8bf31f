// The members that a directive names must keep their distances on the device, and so must the pointers that
// lead to its items. Clang 22 maps no such pointer, as in `map(s->n, s->p[0:n])`, and clang 19 maps each
// member behind one by itself. So each object gets a *span*: a further item that reaches from its first part
// to its last. The runtime gives items that overlap one mapping.
#include "compiler/clang/repairs.h"

#include <clang/AST/ExprOpenMP.h>

#include <deque>

namespace ferry::front_end {
namespace {

bool are_alike(const clang::ASTContext &context, const clang::Expr *left, const clang::Expr *right) {
  llvm::FoldingSetNodeID first;
  llvm::FoldingSetNodeID second;
  left->IgnoreParenImpCasts()->Profile(first, context, /*Canonical=*/true);
  right->IgnoreParenImpCasts()->Profile(second, context, /*Canonical=*/true);
  return first == second;
}

/// What the expression selects a part of, or follows. Null for a variable and for `this`.
clang::Expr *find_operand(clang::Expr *part) {
  clang::Expr *operand = nullptr;
  if (auto *member = llvm::dyn_cast<clang::MemberExpr>(part))
    operand = member->getBase();
  if (auto *element = llvm::dyn_cast<clang::ArraySubscriptExpr>(part))
    operand = element->getBase();
  if (auto *section = llvm::dyn_cast<clang::ArraySectionExpr>(part))
    operand = section->getBase();
  if (auto *pointee = llvm::dyn_cast<clang::UnaryOperator>(part);
      pointee != nullptr && pointee->getOpcode() == clang::UO_Deref)
    operand = pointee->getSubExpr();
  return operand != nullptr ? operand->IgnoreParenImpCasts() : nullptr;
}

/// The pointer through which the part is reached, or else its variable.
clang::Expr *find_origin(clang::Expr *part) {
  for (clang::Expr *operand = find_operand(part); operand != nullptr; operand = find_operand(part)) {
    part = operand;
    if (part->getType()->isPointerType())
      break;
  }
  return part;
}

bool is_member(clang::Expr *part) {
  for (const clang::Expr *origin = find_origin(part); part != origin; part = find_operand(part))
    if (llvm::isa<clang::MemberExpr>(part))
      return true;
  return false;
}

/// Whether all its parts are data members and elements, whose addresses can be computed once more.
bool is_plain_path(const clang::ASTContext &context, clang::Expr *item) {
  if (item->HasSideEffects(context, /*IncludePossibleEffects=*/false))
    return false;
  for (clang::Expr *operand = find_operand(item); operand != nullptr; operand = find_operand(item)) {
    const auto *member = llvm::dyn_cast<clang::MemberExpr>(item);
    const auto *field =
        member != nullptr ? llvm::dyn_cast<clang::FieldDecl>(member->getMemberDecl()) : nullptr;
    if ((member != nullptr && (field == nullptr || field->getType()->isReferenceType())) ||
        llvm::isa<clang::ArraySectionExpr>(operand))
      return false;
    item = operand;
  }
  return llvm::isa<clang::DeclRefExpr, clang::CXXThisExpr>(item);
}

struct Object {
  clang::Expr *origin;
  /// The members that are items, and the pointers in it that lead to items.
  llvm::SmallVector<clang::Expr *> items;
  llvm::SmallVector<clang::Expr *> pointers;
  /// An item has all of it, or whole elements of it.
  bool is_named_whole = false;
};

class Spans {
public:
  Spans(clang::ASTContext &context, Builder &builder) : context_(context), builder_(builder) {}

  void note(clang::Expr *item) {
    Object &object = find_object(find_origin(item));
    if (is_member(item))
      object.items.push_back(item);
    else
      object.is_named_whole = true;
    for (clang::Expr *pointer = object.origin; is_member(pointer); pointer = find_origin(pointer)) {
      auto &known = find_object(find_origin(pointer)).pointers;
      if (llvm::none_of(known, [&](const clang::Expr *other) { return are_alike(context_, other, pointer); }))
        known.push_back(pointer);
    }
  }

  void add_clauses(clang::OMPExecutableDirective &directive) {
    const bool is_kernel = clang::isOpenMPTargetExecutionDirective(directive.getDirectiveKind());
    for (const Object &object : objects_) {
      const bool is_behind_member = is_member(object.origin);
      // Under a false condition, the pointers need not be valid.
      if (object.is_named_whole || (is_behind_member && directive.hasClausesOfKind<clang::OMPIfClause>()))
        continue;
      // Other directives leave pointers alone loose, since nothing would end their mapping.
      if ((is_kernel || !object.items.empty()) &&
          (!object.pointers.empty() || (is_behind_member && object.items.size() > 1)))
        add_span(object, /*attaches=*/is_behind_member && (is_kernel || !compat::maps_part_of_struct));
    }
    add_implicit_map(context_, directive, spans_, clang::OMPC_MAP_alloc);
    add_implicit_map(context_, directive, pointers_, clang::OMPC_MAP_to);
  }

private:
  Object &find_object(clang::Expr *origin) {
    for (Object &object : objects_)
      if (are_alike(context_, object.origin, origin))
        return object;
    return objects_.emplace_back(Object{origin});
  }

  clang::Expr *locate(clang::Expr *part) {
    auto *section = llvm::dyn_cast<clang::ArraySectionExpr>(part);
    if (section == nullptr)
      return builder_.keep(builder_.address_of(part));
    clang::Expr *array = find_operand(section);
    clang::Expr *start = builder_.address_of(array);
    if (clang::Expr *first = section->getLowerBound()) {
      clang::Expr *step = builder_.size_of(context_.getAsArrayType(array->getType())->getElementType());
      start = builder_.combine(start, clang::BO_Add,
                               builder_.combine(builder_.number(first), clang::BO_Mul, step));
    }
    return builder_.keep(start);
  }

  /// Clang 19 attaches the pointers on the way itself, and would map the one of a further attachment for
  /// good.
  void add_span(const Object &object, bool attaches) {
    clang::Expr *first = nullptr;
    clang::Expr *last = nullptr;
    for (clang::Expr *part : llvm::concat<clang::Expr *const>(object.items, object.pointers)) {
      clang::Expr *start = locate(part);
      first = first != nullptr ? builder_.keep(builder_.choose(start, clang::BO_LT, first)) : start;
      last = last != nullptr ? builder_.keep(builder_.choose(start, clang::BO_GT, last)) : start;
    }
    clang::Expr *origin =
        builder_.keep(object.origin->getType()->isPointerType() ? builder_.number(object.origin)
                                                                : builder_.address_of(object.origin));
    clang::Expr *size = builder_.combine(builder_.combine(last, clang::BO_Sub, first), clang::BO_Add,
                                         builder_.number(std::int64_t{1}));
    builder_.add_part(spans_, object.origin, origin, builder_.combine(first, clang::BO_Sub, origin), size);
    // A pointer that is not attached keeps the host's value.
    for (clang::Expr *pointer : object.pointers)
      builder_.add_bytes(pointers_, pointer, builder_.address_of(pointer),
                         builder_.size_of(pointer->getType()));
    if (attaches)
      builder_.add_pointee(spans_, object.origin, builder_.address_of(object.origin),
                           builder_.number(std::int64_t{0}));
  }

  clang::ASTContext &context_;
  Builder &builder_;
  std::deque<Object> objects_;
  MapItems spans_;
  MapItems pointers_;
};

} // namespace

void add_member_spans(clang::ASTContext &context, clang::OMPExecutableDirective &directive,
                      Builder &builder) {
  if (llvm::isa<clang::OMPTargetExitDataDirective>(directive))
    return;
  Spans spans(context, builder);
  for (const auto *clause : directive.getClausesOfKind<clang::OMPMapClause>())
    for (const clang::Expr *text : llvm::make_range(clause->varlist_begin(), clause->varlist_end())) {
      clang::Expr *item = const_cast<clang::Expr *>(text)->IgnoreParenImpCasts();
      // A pointer variable is no part of what it points at.
      if (llvm::isa<clang::DeclRefExpr>(item)
              ? !item->getType()->isPointerType()
              : is_plain_path(context, item) && can_evaluate_outside(*clause, item))
        spans.note(item);
    }
  spans.add_clauses(directive);
}

} // namespace ferry::front_end
