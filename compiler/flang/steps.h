// What the plugin does to a module.
#pragma once

#include "compiler/flang/builder.h"
#include "compiler/flang/compiler_instance.h"
#include "compiler/unit.h"

namespace ferry::fortran {

class DirectiveTexts;

/// The message may be left out if the errors have been printed.
[[noreturn]] void stop_compilation(const llvm::Twine &message = {});

/// For the report of a crash: flang starts to fill this module in, or to run a pass on this operation.
void note_lowering(mlir::ModuleOp module);
void note_subject(mlir::Operation *subject);

/// This comes before flang lowers the file.
void refuse_misread_texts(const DirectiveTexts &directives);

// These work on a module as flang has lowered it, among its first passes.
void refuse_misread_directives(mlir::ModuleOp module);
void apply_module_requirements(mlir::ModuleOp module, CompilerInstance &compiler);
void repair_default_maps(mlir::ModuleOp module, const DirectiveTexts &directives);
void separate_recipe_names(mlir::ModuleOp module);
/// `text` is the source that the wrapper has rewritten, or is empty.
void finish_rewrites(mlir::ModuleOp module, llvm::StringRef text);
void complete_region_inputs(mlir::ModuleOp module);
void pass_host_variables(omp::TargetOp target);
/// Gives a loop of an internal procedure a local tuple of the host's variables that its callees use.
void copy_host_tuple(mlir::Operation *loop);
void respect_lower_bounds(mlir::ModuleOp module);
void mark_initialized_blocks(mlir::ModuleOp module, const DirectiveTexts &directives);
void enter_linked_descriptors(mlir::ModuleOp module);
/// These add the file's `declare target` variables to its module files, and read those of the modules it
/// uses.
void export_declared_variables(mlir::ModuleOp module);
void import_declared_variables(mlir::ModuleOp module);
void share_declared_scalars(mlir::ModuleOp module);
/// Whether it is the address or the declaration of a `declare target` variable, of any file.
bool is_declared_for_device(Value variable);
/// An attribute of another file's variable that is `declare target enter`. Flang's own would have GPU code
/// refer to its symbol, which another shared library's image may have.
constexpr const char *entered_mark = "ferry_entered";
void map_unnamed_components(mlir::ModuleOp module);
void map_class_objects_by_address(mlir::ModuleOp module);
/// After this, only a mapper's maps have members.
void separate_component_maps(mlir::ModuleOp module);
/// Whether it is one of that step's spans, whose bounds count bytes.
bool is_span(omp::MapInfoOp map);
void size_equivalenced_copies(mlir::ModuleOp module);
void take_firstprivate_snapshots(mlir::ModuleOp module);
/// For an optional scalar that is firstprivate by default, which a region on the host would change.
void take_optional_snapshot(omp::MapInfoOp map);
/// Once flang has mapped the snapshot: it need not come back.
void spare_snapshot(omp::MapInfoOp map);
void restore_bounds_of_locals(mlir::ModuleOp module);
void localize_loop_temporaries(mlir::ModuleOp module);
void normalize_task_loops(mlir::ModuleOp module);
void offer_only_enabled_kinds(mlir::ModuleOp module);
void import_pure_procedures(mlir::ModuleOp module);
void export_pure_procedures(mlir::ModuleOp module, CompilerInstance &compiler);
/// See pure_procedures.cpp. The text is one line.
struct Stub {
  llvm::StringRef procedure;
  std::string text;
};
void record_stubs(llvm::ArrayRef<Stub> stubs);
/// Empty if the procedure's module file has none.
std::string find_stub(llvm::StringRef procedure);
/// Without `uses_device`, the loops run on the host's threads.
void offload_concurrent_loops(mlir::ModuleOp module, bool uses_device);
/// The first comes before the pass that gives the maps their descriptors and components, and the others after
/// it.
void hide_components(mlir::ModuleOp module);
void map_hidden_components(mlir::ModuleOp module);
void state_strides(mlir::ModuleOp module);
/// An attribute of the maps whose strides that has stated.
constexpr const char *strides_mark = "ferry.strides";
/// After each pass that puts intrinsics inline.
void allow_negative_shifts(mlir::Operation *subject);

bool is_device_code(mlir::Operation *operation);
/// These give GPU code to a procedure, and to those that device code passes on, calls in the recipes of its
/// clauses, or may call through a binding. They return whether any lacked it.
bool mark_for_device(mlir::Operation *procedure);
bool mark_passed_procedures(mlir::ModuleOp module);
bool mark_callees_of_recipes(mlir::ModuleOp module);
bool mark_dispatched_procedures(mlir::ModuleOp module);
/// After flang has dropped the procedures that are not marked.
void hide_declarations(mlir::ModuleOp module);
/// For the GPU, before flang drops the bindings that have no GPU code from its lists.
void lower_dispatches(mlir::ModuleOp module);
/// For the GPU. The first two come before the pass that lowers polymorphic operations, and the last after it.
void choose_library_versions(mlir::ModuleOp module);
void translate_procedure_pointers(mlir::ModuleOp module);
void repair_type_tests(mlir::ModuleOp module);

/// These two are for the region's declaration of a scalar that is firstprivate by default.
void warn_of_lost_value(mlir::Operation *declaration);
void privatize_in_loops(mlir::Operation *declaration);
void warn_of_openacc(llvm::StringRef file);

// These six work on a module after those passes. The rest work on MLIR's LLVM dialect.
void repair_implicit_maps(mlir::ModuleOp module);
void block_unsafe_constructs(mlir::ModuleOp module);
void drop_copies_of_private_arrays(mlir::ModuleOp module);
void move_private_arrays_to_stack(mlir::ModuleOp module);
void find_free_loops(mlir::ModuleOp module);
void serialize_workshare(mlir::ModuleOp module);

void locate_host_calls(mlir::ModuleOp module);
void name_maps(mlir::ModuleOp module);
void give_up_unknown_trip_counts(mlir::ModuleOp module);
void repair_host_loops(mlir::ModuleOp module);
void mark_task_values(mlir::ModuleOp module);
void define_module_constants(mlir::ModuleOp module, CompilerInstance &compiler);
void check_private_allocations(mlir::ModuleOp module);
/// Turns the GPU's teams, parallel regions and loops into calls of Ferry's GPU-side runtime.
void lower_constructs(mlir::ModuleOp module);
/// Lowers one nest of loops, with the constructs that share out its iterations.
void lower_loop(omp::LoopNestOp nest);
/// Whether a barrier at the construct's end would be followed by that of its parallel region.
bool ends_region(mlir::Operation *construct);

// These run for both the host and the GPU, which must agree on each kernel's arguments.
void drop_untranslatable_clauses(mlir::ModuleOp module);
void mark_named_devices(mlir::ModuleOp module);
void repair_data_constructs(mlir::ModuleOp module);
void order_data_constructs(mlir::ModuleOp module);
void export_saved_variables(mlir::ModuleOp module);
void hide_declared_variables(mlir::ModuleOp module);
void freeze_constant_addresses(mlir::ModuleOp module);
void repair_sections(mlir::ModuleOp module);
void mark_indirect_procedures(mlir::ModuleOp module, llvm::StringRef text);

void store_last_counters(mlir::ModuleOp module);

/// These write the record of compiler/unit.h. The GPU's first compares its kernels' arguments with the
/// host's.
void stamp_host_module(mlir::ModuleOp module, llvm::StringRef file);
void stamp_gpu_module(mlir::ModuleOp module, const HostUnit &host);
/// What the host's job has recorded of the file.
HostUnit require_host_unit(llvm::StringRef file);
/// Has the translation from MLIR give the LLVM module that record.
void attach_unit_text(mlir::ModuleOp module, const std::string &text);

/// The nearest construct of this kind around the operation. One around its target region is the host's, and
/// does not count.
template <class Construct> Construct find_enclosing(mlir::Operation *operation) {
  auto found = operation->getParentOfType<Construct>();
  auto target = operation->getParentOfType<omp::TargetOp>();
  return found && target && found->isAncestor(target) ? Construct() : found;
}

/// Whether the use is in a `private` clause, which reads no value.
bool is_private_clause(mlir::OpOperand &use);
/// The host computes a loop's bounds itself, so its version of the region lacks the uses that the GPU's has.
llvm::DenseSet<mlir::Operation *> list_sources_of_bounds(omp::TargetOp target);
bool is_for_device(mlir::ModuleOp module);
/// An attribute of a free loop's nest, with its flags.
constexpr const char *free_loop_mark = "ferry.free_loop";
/// An attribute of the target constructs that come from `do concurrent`. Their maps need no repair.
constexpr const char *concurrent_mark = "ferry.concurrent";
/// Null unless the map is of a scalar polymorphic argument, or of the name that `select type` gives one. Then
/// this is its descriptor.
Value find_class_object(omp::MapInfoOp map);
/// Has a map of values of that type bring their allocatable components, and attach their pointer components
/// to targets that are mapped. That takes time, so for a type with pointers alone it is optional.
void map_components(omp::MapInfoOp map, mlir::Type element, bool for_pointers_too);
/// Has a map of a descriptor's address bring what it describes instead.
void map_described_values(omp::MapInfoOp map);
/// Gives the region a copy of the host's value, even if the variable is mapped already.
void pass_copy_by_address(omp::MapInfoOp map);

} // namespace ferry::fortran
