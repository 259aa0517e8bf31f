// If a clause names any member of an object, or only an array that a member points at, clang maps no more of
// the object. It does the same with `this` if the region names a member. The region would find the rest
// undefined, so here the object gets an implicit map if the region needs more of it.
#include "compiler/clang/repairs.h"

namespace ferry::front_end {
namespace {

/// A variable that is a struct, or an array or a pointer that leads to structs. Null for `this`.
using ObjectName = const clang::Decl *;
/// The members that lead from an object to a part of it, as far as the first array or pointer.
using MemberPath = llvm::SmallVector<const clang::FieldDecl *>;

struct PartUse {
  /// The subscript or the `*` that has chosen the object, if any.
  clang::Expr *element = nullptr;
  MemberPath path;
  bool is_path_complete = false;
  /// It has gone on to what a pointer member points at.
  bool has_left_object = false;
  bool may_write = true;
};

bool is_dereference(const clang::Stmt &statement) {
  const auto *operation = llvm::dyn_cast<clang::UnaryOperator>(&statement);
  return operation != nullptr && operation->getOpcode() == clang::UO_Deref;
}

/// Follows each name of the root outwards, through the expressions that lead to a part of its object.
class UseFinder {
public:
  explicit UseFinder(ObjectName root) : root_(root) {}

  llvm::SmallVector<PartUse> list_uses(clang::Stmt *code) {
    inspect(code, [this](clang::Stmt &statement) { visit(statement); });
    return llvm::to_vector(llvm::make_second_range(std::exchange(uses_, {})));
  }

private:
  bool is_root(const clang::Stmt &statement) const {
    const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(&statement);
    return name != nullptr
               ? name->getDecl()->getCanonicalDecl() == root_ && name->isNonOdrUse() == clang::NOUR_None
               : root_ == nullptr && llvm::isa<clang::CXXThisExpr>(statement);
  }

  void visit(clang::Stmt &statement) {
    if (is_root(statement))
      uses_[&statement] = {};
    if (!is_dereference(statement) &&
        !llvm::isa<clang::MemberExpr, clang::ImplicitCastExpr, clang::ParenExpr, clang::ArraySubscriptExpr,
                   clang::ArraySectionExpr>(statement))
      return;
    const clang::Stmt *inner = *statement.child_begin();
    const auto found = uses_.find(inner);
    if (found == uses_.end())
      return;
    PartUse use = std::move(found->second);
    uses_.erase(found);
    extend(use, llvm::cast<clang::Expr>(statement), llvm::cast<clang::Expr>(*inner));
    uses_[&statement] = std::move(use);
  }

  static void extend(PartUse &use, clang::Expr &step, const clang::Expr &inner) {
    if (use.has_left_object)
      return;
    if (const auto *member = llvm::dyn_cast<clang::MemberExpr>(&step)) {
      const auto *field = llvm::dyn_cast<clang::FieldDecl>(member->getMemberDecl());
      if (field != nullptr && !use.is_path_complete)
        use.path.push_back(field);
      // A static member needs nothing of the object.
      if (llvm::isa<clang::VarDecl>(member->getMemberDecl()))
        use = {.is_path_complete = true, .has_left_object = true, .may_write = false};
      return;
    }
    const auto *cast = llvm::dyn_cast<clang::CastExpr>(&step);
    const bool loads = cast != nullptr && cast->getCastKind() == clang::CK_LValueToRValue;
    const bool is_section = llvm::isa<clang::ArraySectionExpr>(step);
    const bool is_element = llvm::isa<clang::ArraySubscriptExpr>(step) || is_dereference(step);
    if (is_element && use.path.empty())
      use.element = &step;
    else
      use.is_path_complete |= is_section || is_element;
    if (!use.path.empty() && (loads || (is_section && inner.getType()->isPointerType()))) {
      use.has_left_object = true;
      use.may_write = false;
    }
    const clang::QualType type = step.getType()->isPointerType() && step.isPRValue()
                                     ? step.getType()->getPointeeType()
                                     : step.getType();
    use.may_write &= !type.isConstQualified();
  }

  const ObjectName root_;
  /// By the outermost expression so far.
  llvm::MapVector<const clang::Stmt *, PartUse> uses_;
};

bool leads_through(const MemberPath &path, const MemberPath &start) {
  return llvm::ArrayRef(path).take_front(start.size()).equals(start);
}

llvm::SmallVector<PartUse> list_items(const clang::OMPExecutableDirective &target, ObjectName root) {
  llvm::SmallVector<PartUse> items;
  for (const auto *clause : target.getClausesOfKind<clang::OMPMapClause>())
    for (const auto &[variable, parts, mapper] : clause->component_lists()) {
      UseFinder finder(root);
      const llvm::SmallVector<PartUse> start = finder.list_uses(parts.back().getAssociatedExpression());
      if (start.empty())
        continue;
      // The whole item comes after its bounds. One that clang has added for a member's mapper hides its
      // start.
      const llvm::SmallVector<PartUse> all = finder.list_uses(parts.front().getAssociatedExpression());
      items.push_back(all.empty() ? start.back() : all.back());
    }
  return items;
}

/// Empty if the items cover what the region needs.
std::optional<clang::OpenMPMapClauseKind> choose_map_type(clang::OMPExecutableDirective &target,
                                                          llvm::ArrayRef<PartUse> items, ObjectName root) {
  if (items.empty())
    return std::nullopt;
  // A program that picks a variable's members may pass it on, and the rest may be large. OpenMP still maps
  // all of `this`.
  const bool has_picked_members =
      root != nullptr && !llvm::all_of(items, std::mem_fn(&PartUse::has_left_object));
  std::optional<clang::OpenMPMapClauseKind> type;
  for (const PartUse &use : UseFinder(root).list_uses(target.getRawStmt())) {
    const auto covers = [&use](const PartUse &item) { return leads_through(use.path, item.path); };
    const auto is_within = [&use](const PartUse &item) { return leads_through(item.path, use.path); };
    const bool is_static_member = use.path.empty() && use.has_left_object;
    if (llvm::any_of(items, covers) || is_static_member ||
        (has_picked_members && llvm::any_of(items, is_within)))
      continue;
    type = use.may_write || type == clang::OMPC_MAP_tofrom ? clang::OMPC_MAP_tofrom : clang::OMPC_MAP_to;
  }
  return type;
}

clang::Expr *find_address(const Builder &builder, clang::Expr *object) {
  return is_dereference(*object) ? builder.number(llvm::cast<clang::UnaryOperator>(object)->getSubExpr())
                                 : builder.address_of(object);
}

/// The structs that the items name members of. `value` is the root, as the directive has captured it.
llvm::SetVector<clang::Expr *> list_objects(clang::ASTContext &context, llvm::ArrayRef<PartUse> items,
                                            clang::Expr *value) {
  clang::Expr *whole =
      value->getType()->isPointerType() ? name_object(context, value, value->getBeginLoc()) : value;
  llvm::SetVector<clang::Expr *> objects;
  for (const PartUse &item : items)
    if (clang::Expr *object = item.element != nullptr ? item.element : whole;
        object->getType()->isRecordType() && !object->getType()->isIncompleteType())
      objects.insert(object);
  return objects;
}

} // namespace

void map_whole_objects(clang::ASTContext &context, clang::OMPExecutableDirective &target, Builder &builder) {
  if (!clang::isOpenMPTargetExecutionDirective(target.getDirectiveKind()))
    return;
  auto &region = *llvm::cast<clang::CapturedStmt>(target.getAssociatedStmt());
  for (const auto &[capture, value] : llvm::zip(region.captures(), region.capture_inits())) {
    if (capture.capturesVariableArrayType())
      continue;
    const ObjectName root = capture.capturesThis() ? nullptr : capture.getCapturedVar()->getCanonicalDecl();
    const llvm::SmallVector<PartUse> items = list_items(target, root);
    const auto type = choose_map_type(target, items, root);
    if (!type)
      continue;
    for (clang::Expr *object : list_objects(context, items, value)) {
      const clang::CXXRecordDecl *record = object->getType()->getAsCXXRecordDecl();
      MapItems added;
      builder.add_bytes(added, object, find_address(builder, object), builder.size_of(object->getType()));
      add_implicit_map(context, target, added,
                       record != nullptr && record->hasMutableFields() ? clang::OMPC_MAP_tofrom : *type);
    }
  }
}

} // namespace ferry::front_end
