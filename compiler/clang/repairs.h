// What the front-end plugin does to functions and directives, one job to a file. visitor.cpp and repairs.cpp
// decide which jobs run for the host, and which for the devices.
#pragma once

#include "compiler/clang/device_code.h"
#include "compiler/clang/tree.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/DeclOpenMP.h>
#include <clang/Lex/Preprocessor.h>

namespace ferry::front_end {

struct Compilation;

/// Runs all the jobs for a directive. Returns what takes its place.
clang::Stmt *repair_directive(Compilation &compilation, clang::OMPExecutableDirective &directive,
                              clang::FunctionDecl &function);

void define_outer_statics(clang::ASTContext &context, clang::FunctionDecl &function);
void define_within_class(clang::FunctionDecl &definition);
void fold_long_literal(clang::ASTContext &context, clang::Stmt *&statement);
void align_task_arrays(clang::ASTContext &context, const clang::OMPExecutableDirective &directive);
void mark_concurrent_loops(clang::ASTContext &context, clang::OMPExecutableDirective &directive);
void mark_free_loops(clang::ASTContext &context, clang::OMPExecutableDirective &directive);
void mark_object_reductions(clang::ASTContext &context, clang::OMPExecutableDirective &directive);
void drop_allocators(clang::ASTContext &context, clang::DeclStmt &declarations, bool is_for_gpu);
void drop_allocators(clang::ASTContext &context, clang::OMPExecutableDirective &directive);
void refuse_own_allocators(clang::ASTContext &context, clang::OMPExecutableDirective &directive);
void mark_element_reductions(clang::ASTContext &context, clang::OMPExecutableDirective &directive);
void repair_dependent_loops(clang::ASTContext &context, clang::OMPExecutableDirective &directive);
void drop_repeated_members(clang::ASTContext &context, clang::OMPExecutableDirective &directive);
void add_member_spans(clang::ASTContext &context, clang::OMPExecutableDirective &directive, Builder &builder);
void use_captured_reduction_globals(clang::OMPExecutableDirective &target);
void block_with_private_vla(clang::ASTContext &context, clang::OMPExecutableDirective &directive);
/// This comes after `mark_named_device`.
void choose_device_by_condition(clang::ASTContext &context, clang::OMPExecutableDirective &directive,
                                const Builder &builder);
void refuse_wrong_device_addresses(clang::ASTContext &context,
                                   const clang::OMPExecutableDirective &directive);
void attach_member_pointers(clang::ASTContext &context, clang::OMPExecutableDirective &directive,
                            Builder &builder);
void locate_loose_pointers(clang::ASTContext &context, clang::OMPExecutableDirective &directive,
                           Builder &builder);
void locate_reference_members(clang::ASTContext &context, clang::OMPExecutableDirective &directive,
                              Builder &builder);
void separate_overlapping_items(clang::ASTContext &context, clang::OMPExecutableDirective &directive,
                                Builder &builder);
void bound_trip_count(clang::ASTContext &context, clang::OMPExecutableDirective &directive);
void locate_at_functor(clang::ASTContext &context, clang::OMPExecutableDirective &target,
                       const clang::FunctionDecl &function);
void implement_self_maps(clang::ASTContext &context, clang::OMPRequiresDecl &requirements);
void refuse_groupprivate(clang::ASTContext &context, const clang::Decl &declaration);
void refuse_large_groupprivate(clang::ASTContext &context, const clang::OMPExecutableDirective &directive);
void refuse_self_maps(clang::ASTContext &context, const clang::OMPExecutableDirective &directive);
void refuse_private_reductions(clang::ASTContext &context, const clang::OMPExecutableDirective &directive);
void obey_nowait_condition(clang::ASTContext &context, clang::OMPExecutableDirective &directive);
void mark_named_device(clang::OMPExecutableDirective &directive, const Builder &builder);
void correct_last_counters(clang::ASTContext &context, clang::OMPExecutableDirective &directive);
bool can_run_in_order(const clang::OMPExecutableDirective &directive);
void run_loop_in_order(clang::ASTContext &context, clang::OMPExecutableDirective &directive);
void refuse_miscompiled(clang::ASTContext &context, clang::OMPExecutableDirective &directive);
void refuse_miscompiled(clang::ASTContext &context, const clang::OMPDeclareMapperDecl &mapper);
/// For a program that may run on LLVM's library, which knows only clang's description of a section.
void refuse_misdescribed_sections(clang::ASTContext &context, clang::OMPExecutableDirective &directive);

void warn_of_lost_values(clang::ASTContext &context, clang::OMPExecutableDirective &target,
                         const clang::FunctionDecl &function);

class IgnoredOpenAcc {
public:
  void watch(clang::Preprocessor &preprocessor);
  /// For a file that turns out to have no device code.
  void report(clang::DiagnosticsEngine &diagnostics) const;

private:
  clang::SourceLocation first_;
};

/// Clang compiles a virtual function for the GPU only where GPU code constructs an object of its class. An
/// object that the host has constructed needs it too. This has those that GPU code may call compiled and
/// marked.
void compile_virtual_functions(clang::ASTContext &context, const DeviceCode &code,
                               clang::ASTConsumer &code_generator);

/// Returns what takes the directive's place.
clang::Stmt *wrap_data_regions(clang::ASTContext &context, clang::OMPExecutableDirective &directive,
                               clang::CXXMethodDecl &lambda);
void describe_strided_items(clang::ASTContext &context, clang::OMPExecutableDirective &directive,
                            Builder &builder);
/// These four change a kernel's arguments, so they are for the host and the devices alike.
void capture_pointers_by_value(clang::OMPExecutableDirective &target);
void capture_reduction_globals(clang::OMPExecutableDirective &target);
void capture_task_globals(clang::OMPExecutableDirective &target);
void map_whole_objects(clang::ASTContext &context, clang::OMPExecutableDirective &target, Builder &builder);
/// Returns what takes the directive's place.
clang::Stmt *serialize_target_reduction(clang::ASTContext &context, clang::OMPExecutableDirective &directive);
void map_scalars(clang::ASTContext &context, clang::OMPExecutableDirective &directive);
void share_captured_variables(clang::ASTContext &context, clang::OMPExecutableDirective &directive);

void map_captured_variables(clang::ASTContext &context, clang::OMPExecutableDirective &directive,
                            Builder &builder);

} // namespace ferry::front_end
