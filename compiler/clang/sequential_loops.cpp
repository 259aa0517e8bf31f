// `scan` and `lastprivate(conditional)` ask a parallel loop for what it would give in sequence. Clang's scans
// lose the variable's first value, and outside `parallel for` each thread scans a buffer of its own. Its
// conditional lastprivates use global variables that all teams share and no loop resets. So such a
// loop does run in sequence, on one thread and on the variable itself.
#include "compiler/clang/repairs.h"

namespace ferry::front_end {
namespace {

bool asks_for_sequence(const clang::OMPClause *clause) {
  const auto *reduction = llvm::dyn_cast<clang::OMPReductionClause>(clause);
  const auto *last = llvm::dyn_cast<clang::OMPLastprivateClause>(clause);
  return (reduction != nullptr && reduction->getModifier() == clang::OMPC_REDUCTION_inscan) ||
         (last != nullptr && last->getKind() == clang::OMPC_LASTPRIVATE_conditional);
}

/// The loop would still work on a copy of such a variable.
bool is_first_and_lastprivate(const clang::OMPExecutableDirective &directive) {
  const auto first = variables_in<clang::OMPFirstprivateClause>(directive);
  const auto is_first = [&first](const clang::Expr *item) {
    return llvm::is_contained(first, named_variable(item));
  };
  return llvm::any_of(directive.getClausesOfKind<clang::OMPLastprivateClause>(), [&](const auto *clause) {
    return asks_for_sequence(clause) && std::any_of(clause->varlist_begin(), clause->varlist_end(), is_first);
  });
}

clang::OMPClause *make_one_chunk_schedule(clang::ASTContext &context, clang::SourceLocation place) {
  clang::Expr *chunk =
      clang::IntegerLiteral::Create(context, llvm::APInt(32, INT32_MAX), context.IntTy, place);
  return new (context) clang::OMPScheduleClause(
      place, place, place, place, place, clang::OMPC_SCHEDULE_static, chunk, nullptr,
      clang::OMPC_SCHEDULE_MODIFIER_unknown, {}, clang::OMPC_SCHEDULE_MODIFIER_unknown, {});
}

clang::OMPClause *make_one_lane_limit(clang::ASTContext &context, clang::SourceLocation place) {
  clang::Expr *one = clang::IntegerLiteral::Create(context, llvm::APInt(32, 1), context.IntTy, place);
  return new (context) clang::OMPSafelenClause(one, place, place, place);
}

/// A `parallel for` has captured its scans' buffers and their lengths, which the sequential loop lacks.
void drop_scan_buffers(clang::ASTContext &context, clang::OMPExecutableDirective &directive) {
  llvm::SmallVector<const void *> buffers;
  for (const auto *clause : directive.getClausesOfKind<clang::OMPReductionClause>())
    if (clause->getModifier() == clang::OMPC_REDUCTION_inscan)
      for (const clang::Expr *buffer : clause->copy_array_temps())
        if (buffer != nullptr)
          buffers.append({named_variable(buffer), context.getAsVariableArrayType(buffer->getType())});

  auto &region = *llvm::cast<clang::CapturedStmt>(directive.getAssociatedStmt());
  auto *record = const_cast<clang::RecordDecl *>(region.getCapturedRecordDecl());
  llvm::SmallVector<clang::CapturedStmt::Capture> captures;
  llvm::SmallVector<clang::Expr *> values;
  for (const auto &[capture, value, field] :
       llvm::zip(region.captures(), region.capture_inits(), llvm::to_vector(record->fields()))) {
    const void *captured = capture.capturesThis() ? nullptr
                           : capture.capturesVariableArrayType()
                               ? static_cast<const void *>(field->getCapturedVLAType())
                               : static_cast<const clang::ValueDecl *>(capture.getCapturedVar());
    if (captured != nullptr && llvm::is_contained(buffers, captured))
      record->removeDecl(field);
    else {
      captures.push_back(capture);
      values.push_back(value);
    }
  }
  compat::set_region(directive, clang::CapturedStmt::Create(context, region.getCapturedStmt(),
                                                            region.getCapturedRegionKind(), captures, values,
                                                            region.getCapturedDecl(), record));
}

} // namespace

bool can_run_in_order(const clang::OMPExecutableDirective &directive) {
  return llvm::isa<clang::OMPLoopDirective>(directive) &&
         !clang::isOpenMPDistributeDirective(directive.getDirectiveKind()) &&
         !is_first_and_lastprivate(directive);
}

void run_loop_in_order(clang::ASTContext &context, clang::OMPExecutableDirective &directive) {
  if (llvm::none_of(directive.clauses(), asks_for_sequence) || !can_run_in_order(directive))
    return;

  const clang::OpenMPDirectiveKind kind = directive.getDirectiveKind();
  drop_scan_buffers(context, directive);
  const bool is_shared = clang::isOpenMPWorksharingDirective(kind);
  llvm::SmallVector<clang::OMPClause *> clauses;
  for (clang::OMPClause *clause : directive.clauses())
    if (!asks_for_sequence(clause) &&
        !llvm::isa<clang::OMPScheduleClause, clang::OMPSafelenClause, clang::OMPSimdlenClause>(clause))
      clauses.push_back(clause);
  if (is_shared)
    clauses.push_back(make_one_chunk_schedule(context, directive.getBeginLoc()));
  if (clang::isOpenMPSimdDirective(kind))
    clauses.push_back(make_one_lane_limit(context, directive.getBeginLoc()));
  compat::set_clauses(context, directive, clauses);

  if (auto *body =
          llvm::dyn_cast<clang::CompoundStmt>(llvm::cast<clang::OMPLoopDirective>(directive).getBody()))
    for (clang::Stmt *&statement : body->body())
      if (llvm::isa<clang::OMPScanDirective>(statement))
        statement = new (context) clang::NullStmt(statement->getBeginLoc());
}

} // namespace ferry::front_end
