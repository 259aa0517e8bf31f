// The repairs of a directive, in their order.
#include "compiler/clang/repairs.h"

#include "compiler/clang/compilation.h"
#include "compiler/clang/host_agreement.h"

namespace ferry::front_end {
namespace {

void note_region(Compilation &compilation, clang::OMPExecutableDirective &target) {
  // A generic lambda's template is part of the function around it.
  if (kernel_region_of(target).getCapturedDecl()->isDependentContext())
    return;
  compilation.device_code.note_region(target);
  const auto on_host = compilation.host.regions.find(compilation.identities.of(target));
  if (on_host != compilation.host.regions.end())
    match_host_captures(compilation.context(), target, on_host->second);
}

/// Returns what takes the directive's place.
clang::Stmt *repair_for_host(Compilation &compilation, clang::OMPExecutableDirective &directive,
                             clang::FunctionDecl &function) {
  clang::ASTContext &context = compilation.context();
  bound_trip_count(context, directive);
  refuse_miscompiled(context, directive);
  warn_of_lost_values(context, directive, function);
  compilation.member_mappers.apply_to_items(context, directive, function);
  refuse_own_allocators(context, directive);
  if (!compilation.has_unified_memory)
    refuse_self_maps(context, directive);
  refuse_wrong_device_addresses(context, directive);
  block_with_private_vla(context, directive);
  drop_repeated_members(context, directive);
  Builder builder(context, function, directive.getBeginLoc());
  if (compilation.has_ferrys_runtime)
    describe_strided_items(context, directive, builder);
  else
    refuse_misdescribed_sections(context, directive);
  compilation.member_mappers.apply_to_this(context, directive, builder, function);
  // Further items' texts are only names, so this comes before they are added.
  if (compilation.has_ferrys_runtime) {
    add_member_spans(context, directive, builder);
    map_whole_objects(context, directive, builder);
  }
  map_captured_variables(context, directive, builder);
  if (compilation.has_ferrys_runtime) {
    attach_member_pointers(context, directive, builder);
    separate_overlapping_items(context, directive, builder);
    locate_reference_members(context, directive, builder);
    locate_loose_pointers(context, directive, builder);
    mark_named_device(directive, builder);
    choose_device_by_condition(context, directive, builder);
  }
  // The host's tasks do not run in order.
  if (!clang::isOpenMPTaskLoopDirective(directive.getDirectiveKind()))
    run_loop_in_order(context, directive);
  return builder.declare_before(serialize_target_reduction(context, directive));
}

} // namespace

clang::Stmt *repair_directive(Compilation &compilation, clang::OMPExecutableDirective &directive,
                              clang::FunctionDecl &function) {
  clang::ASTContext &context = compilation.context();
  obey_nowait_condition(context, directive);
  mark_element_reductions(context, directive);
  align_task_arrays(context, directive);
  repair_dependent_loops(context, directive);
  capture_reduction_globals(directive);
  capture_task_globals(directive);
  capture_pointers_by_value(directive);
  map_scalars(context, directive);
  share_captured_variables(context, directive);
  if (clang::isOpenMPTargetExecutionDirective(directive.getDirectiveKind()))
    note_region(compilation, directive);
  if (compilation.is_for_gpu)
    drop_allocators(context, directive);
  if (compilation.is_for_ferrys_gpu_runtime()) {
    mark_concurrent_loops(context, directive);
    mark_free_loops(context, directive);
    mark_object_reductions(context, directive);
  }
  if (!compilation.is_for_device)
    return repair_for_host(compilation, directive, function);
  use_captured_reduction_globals(directive);
  correct_last_counters(context, directive);
  run_loop_in_order(context, directive);
  return &directive;
}

} // namespace ferry::front_end
