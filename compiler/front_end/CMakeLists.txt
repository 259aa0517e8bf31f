# Like the pass plugin, it is compiled as one file for each version, and takes clang's code from the clang that loads
# it. It is a library of its own because the linkers, which load the passes, do not have that code.
foreach(major root IN ZIP_LISTS FERRY_CLANG_MAJORS FERRY_LLVM_ROOTS)
  set(target ferry_front_end_${major})
  add_library(${target} MODULE allocators.cpp concurrent_loops.cpp cuda_names.cpp data_regions.cpp lambda_captures.cpp
    last_counters.cpp mapped_scalars.cpp object_reductions.cpp outer_statics.cpp plugin.cpp refusals.cpp
    sequential_loops.cpp strided_updates.cpp tree.cpp virtual_functions.cpp)
  target_include_directories(${target} SYSTEM PRIVATE ${root}/include)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  # Clang has no public way to change a directive that it has built.
  target_compile_options(${target} PRIVATE -O1 -g0 -fno-access-control)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME front-end UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ferry/${major})
  add_dependencies(ferry_wrappers ${target})
endforeach()
