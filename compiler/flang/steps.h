// What the plugin does to a module.
#pragma once

#include "compiler/flang/builder.h"

namespace ferry::fortran {

/// The message may be left out if the errors have been printed.
[[noreturn]] void stop_compilation(const llvm::Twine &message = {});

// These four work on a module as flang has read it. The rest work on MLIR's LLVM dialect.
void repair_implicit_maps(mlir::ModuleOp module);
void bound_optional_scalars(mlir::ModuleOp module);
void drop_copies_of_private_arrays(mlir::ModuleOp module);
void move_private_arrays_to_stack(mlir::ModuleOp module);

void locate_host_calls(mlir::ModuleOp module);
void check_private_allocations(mlir::ModuleOp module);
/// Turns the GPU's teams, parallel regions and loops into calls of Ferry's GPU-side runtime.
void lower_constructs(mlir::ModuleOp module);
/// Lowers one nest of loops, with the constructs that share out its iterations.
void lower_loop(omp::LoopNestOp nest);
/// Whether a barrier at the construct's end would be followed by that of its parallel region.
bool ends_region(mlir::Operation *construct);

// These run for both the host and the GPU, which must agree on each kernel's arguments.
void order_data_constructs(mlir::ModuleOp module);
void export_saved_variables(mlir::ModuleOp module);
void repair_sections(mlir::ModuleOp module);
void repair_concurrent_loops(mlir::ModuleOp module);
void store_last_counters(mlir::ModuleOp module);

/// These write the record of compiler/unit.h. The GPU's first compares its kernels' arguments with the
/// host's.
void stamp_host_module(mlir::ModuleOp module, llvm::StringRef file);
void stamp_gpu_module(mlir::ModuleOp module, llvm::StringRef file);
/// Has the translation from MLIR give the LLVM module that record.
void attach_unit_text(mlir::ModuleOp module, const std::string &text);

/// Whether the use is in a `private` clause, which reads no value.
bool is_private_clause(mlir::OpOperand &use);
/// Whether flang has made the map for a `do concurrent`.
bool is_for_concurrent_loop(omp::MapInfoOp map);
/// Gives the region a copy of the host's value, even if the variable is mapped already.
void pass_copy_by_address(omp::MapInfoOp map);
/// If the operation stores one of the nest's counters, the level of its loop.
std::optional<unsigned> find_stored_counter(mlir::Operation *operation, omp::LoopNestOp nest);

} // namespace ferry::fortran
