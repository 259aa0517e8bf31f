// LLVM's own translation of these constructs is wrong on a GPU for array reductions, for schedules and
// `ordered`, and for any region within a team's sequential code. Here they get the form that the passes give
// C's, so that both languages have the same kernels.
#include "compiler/flang/data_clauses.h"
#include "compiler/flang/steps.h"
#include "include/contract/attributes.h"
#include "include/contract/pass_interface.h"

namespace ferry::fortran {
namespace {

bool runs_on_device(mlir::Operation *operation) {
  if (operation->getParentOfType<omp::TargetOp>())
    return true;
  auto function = operation->getParentOfType<omp::DeclareTargetInterface>();
  return function && function.isDeclareTarget() &&
         function.getDeclareTargetDeviceType() != omp::DeclareTargetDeviceType::host;
}

/// Adds a parameter for each value that the function uses from outside, and returns those values.
Values capture(LLVM::LLVMFuncOp function) {
  Values captured;
  mlir::IRMapping inside;
  mlir::Region &body = function.getBody();
  body.walk([&](mlir::Operation *user) {
    for (mlir::OpOperand &operand : user->getOpOperands()) {
      Value value = operand.get();
      if (body.isAncestor(value.getParentRegion()))
        continue;
      mlir::Operation *source = value.getDefiningOp();
      if (!inside.contains(value) && llvm::isa_and_present<LLVM::ConstantOp, LLVM::AddressOfOp>(source))
        mlir::OpBuilder::atBlockBegin(&body.front()).clone(*source, inside);
      if (!inside.contains(value)) {
        inside.map(value, body.addArgument(value.getType(), value.getLoc()));
        captured.push_back(value);
      }
      operand.set(inside.lookup(value));
    }
  });
  function.setFunctionType(LLVM::LLVMFunctionType::get(function.getFunctionType().getReturnType(),
                                                       llvm::to_vector(body.getArgumentTypes())));
  return captured;
}

void lower_in_place(Builder &builder, mlir::Operation *construct) {
  DataClauses clauses(builder, construct);
  builder.move_here(construct->getRegion(0));
  clauses.finish();
}

void lower_parallel(omp::ParallelOp parallel) {
  Builder outside(parallel);
  const bool is_combined = parallel->hasAttr(passes::attribute::specializable_chunk);
  const Value condition = parallel.getIfExpr()
                              ? outside.make<LLVM::ZExtOp>(outside.getI32Type(), parallel.getIfExpr())
                              : outside.number(1, 32);
  const Value threads =
      parallel.getNumThreads() ? outside.resize(parallel.getNumThreads(), 32) : outside.number(-1, 32);
  auto region = outside.add_function("region", {}, {}, {"noinline", passes::attribute::region});
  Builder builder(&region.front().back());
  const Value saved =
      builder.variable(LLVM::LLVMArrayType::get(builder.getI64Type(), pass_interface::saved_region_size / 8));
  builder.when(builder.call(is_combined ? "__ferry_begin_chunk" : "__ferry_begin_region", builder.getI1Type(),
                            {saved, condition, threads, builder.number(0, 32)}),
               [&] { lower_in_place(builder, parallel); });
  builder.call("__ferry_end_region", {}, saved);
  const Values arguments = capture(region);
  outside.make<LLVM::CallOp>(region, arguments);
  parallel.erase();
}

void lower_sections(omp::SectionsOp sections) {
  Builder builder(sections);
  const bool needs_barrier = !sections.getNowait() && !ends_region(sections);
  mlir::Region &body = sections.getRegion();
  const auto parts = llvm::to_vector(body.getOps<omp::SectionOp>());
  // Each section has arguments of its own for the same variables.
  for (omp::SectionOp part : parts)
    for (const auto &[own, shared] : llvm::zip(part.getRegion().getArguments(), body.getArguments()))
      Value(own).replaceAllUsesWith(shared);
  DataClauses clauses(builder, sections);
  const Value thread = builder.call("omp_get_thread_num", builder.getI32Type());
  const Value size = builder.call("omp_get_num_threads", builder.getI32Type());
  for (auto [index, part] : llvm::enumerate(parts)) {
    const Value owner = builder.make<LLVM::URemOp>(builder.number(index, 32), size);
    builder.when(builder.compare(LLVM::ICmpPredicate::eq, owner, thread),
                 [&builder, section = part] { builder.move_here(omp::SectionOp(section).getRegion()); });
  }
  clauses.finish();
  if (needs_barrier)
    builder.call("__ferry_team_barrier", {});
  sections.erase();
}

/// Flang takes a kernel's launch bounds from the clauses of constructs that it will no longer see.
void keep_thread_limit(omp::TargetOp target) {
  Values limits;
  if (target.getThreadLimit())
    limits.push_back(target.getThreadLimit());
  for (omp::TeamsOp teams : target.getRegion().getOps<omp::TeamsOp>())
    if (teams.getThreadLimit())
      limits.push_back(teams.getThreadLimit());
  for (mlir::Operation *inner = target.getInnermostCapturedOmpOp(); inner != nullptr && inner != target;
       inner = inner->getParentOp())
    if (auto parallel = llvm::dyn_cast<omp::ParallelOp>(inner);
        parallel && parallel.getNumThreads() && limits.empty())
      limits.push_back(parallel.getNumThreads());
  if (limits.empty())
    return;
  Builder builder(target);
  constexpr std::int64_t most_threads = 1024;
  std::optional<std::int64_t> least;
  for (const Value limit : limits)
    if (const auto known = constant_of(limit))
      least = std::min(*known, least.value_or(most_threads));
  target.getThreadLimitMutable().assign(
      least ? builder.number(*least, 32) : builder.make<LLVM::PoisonOp>(builder.getI32Type()).getResult());
}

/// Empty if the construct can be lowered.
llvm::StringRef find_unsupported_clause(mlir::Operation *construct) {
  if (const auto modifier = construct->getAttrOfType<omp::ReductionModifierAttr>("reduction_mod");
      modifier && modifier.getValue() == omp::ReductionModifier::inscan)
    return "a `scan` in Fortran cannot run on the GPU; write the running sum as a loop without a directive";
  if (auto nest = llvm::dyn_cast<omp::LoopNestOp>(construct); nest && nest.getTileSizes())
    return "`tile` under a loop construct cannot run on the GPU; write the loops over the tiles out";
  if (auto single = llvm::dyn_cast<omp::SingleOp>(construct); single && !single.getCopyprivateVars().empty())
    return "`copyprivate` in Fortran cannot run on the GPU; pass the value through a shared variable";
  return {};
}

} // namespace

bool ends_region(mlir::Operation *construct) {
  return llvm::isa<omp::ParallelOp>(construct->getParentOp()) &&
         llvm::isa<omp::TerminatorOp>(construct->getNextNode()) &&
         llvm::cast<omp::ParallelOp>(construct->getParentOp()).getReductionVars().empty();
}

void lower_constructs(mlir::ModuleOp module) {
  module.walk(keep_thread_limit);
  // The walk lists inner constructs before the outer ones.
  llvm::SmallVector<mlir::Operation *> constructs;
  bool is_refused = false;
  module.walk([&](mlir::Operation *operation) {
    if (!llvm::isa_and_present<omp::OpenMPDialect>(operation->getDialect()) || !runs_on_device(operation))
      return;
    if (const llvm::StringRef reason = find_unsupported_clause(operation); !reason.empty()) {
      mlir::emitError(operation->getLoc(), reason);
      is_refused = true;
    }
    // Flang marks arguments as `noalias`, but here other threads may write the same data.
    if (auto function = operation->getParentOfType<LLVM::LLVMFuncOp>())
      for (unsigned index = 0; index < function.getNumArguments(); ++index)
        function.removeArgAttr(index, LLVM::LLVMDialect::getNoAliasAttrName());
    if (llvm::isa<omp::LoopNestOp, omp::SectionsOp, omp::ParallelOp, omp::TeamsOp, omp::CancelOp,
                  omp::CancellationPointOp>(operation))
      constructs.push_back(operation);
  });
  if (is_refused)
    stop_compilation();
  for (mlir::Operation *construct : constructs)
    if (auto nest = llvm::dyn_cast<omp::LoopNestOp>(construct)) {
      lower_loop(nest);
    } else if (auto sections = llvm::dyn_cast<omp::SectionsOp>(construct)) {
      lower_sections(sections);
    } else if (auto parallel = llvm::dyn_cast<omp::ParallelOp>(construct)) {
      lower_parallel(parallel);
    } else {
      // Cancellation is never activated on the device.
      if (Builder builder(construct); llvm::isa<omp::TeamsOp>(construct))
        lower_in_place(builder, construct);
      construct->erase();
    }
}

} // namespace ferry::fortran
