# A plugin works only in the version of LLVM that it was compiled for, and takes LLVM's code from the program that
# loads it.
foreach(major root IN ZIP_LISTS FERRY_CLANG_MAJORS FERRY_LLVM_ROOTS)
  set(target ferry_passes_${major})
  add_library(${target} MODULE argument_memory.cpp atomic_orderings.cpp call_graph.cpp computed_statics.cpp
    construct_locations.cpp copyprivate.cpp early_exits.cpp fortran_modules.cpp generic_mode.cpp guards.cpp
    heap_calls.cpp host_tasks.cpp host_vtables.cpp interleaved_loops.cpp ir.cpp kernel_effects.cpp kernel_facts.cpp
    kernel_modes.cpp kernel_reports.cpp launch_values.cpp line_directives.cpp line_scopes.cpp long_double.cpp loops.cpp
    maths.cpp maths_calls.cpp message_writer.cpp messages.cpp native_atomics.cpp options.cpp pipeline.cpp reductions.cpp
    region_inlining.cpp regions.cpp runtime_linking.cpp sequential_code.cpp serial_teams.cpp shared_memory.cpp
    simd_hints.cpp specialization.cpp specialized_kernel.cpp spin_loops.cpp stack_atomics.cpp stack_variables.cpp
    static_loop.cpp symbol_names.cpp task_records.cpp thread_loops.cpp thread_state.cpp toolkit_version.cpp
    unified_memory.cpp user_lines.cpp virtual_calls.cpp virtual_functions.cpp waiting_calls.cpp whole_program.cpp
    wide_accesses.cpp wide_atomics.cpp)
  target_include_directories(${target} SYSTEM PRIVATE ${root}/include)
  target_link_libraries(${target} PRIVATE ferry_support)
  target_compile_options(${target} PRIVATE -O1 -g0)
  # Nearly all of a file's time would go on LLVM's headers, so the files are compiled as one.
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME passes UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ferry/${major})
  add_dependencies(ferry_wrappers ${target})
endforeach()
