# Like the other plugins, it is compiled as one file, and takes flang's and MLIR's code from the flang that loads it.
add_library(ferry_fortran_plugin MODULE builder.cpp call_locations.cpp concurrent_loops.cpp constructs.cpp
  data_clauses.cpp data_dependences.cpp implicit_maps.cpp loop_counters.cpp loops.cpp optional_scalars.cpp plugin.cpp
  private_arrays.cpp private_clauses.cpp reductions.cpp saved_variables.cpp sections.cpp unread_maps.cpp)
target_link_libraries(ferry_fortran_plugin PRIVATE ferry_support)
target_include_directories(ferry_fortran_plugin SYSTEM PRIVATE ${FERRY_FLANG_ROOT}/include)
target_include_directories(ferry_fortran_plugin PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(ferry_fortran_plugin PRIVATE FLANG_LITTLE_ENDIAN=1)
# Flang has no public way to change the machine that it compiles for.
target_compile_options(ferry_fortran_plugin PRIVATE -O0 -g0 -fno-access-control)
set_target_properties(ferry_fortran_plugin PROPERTIES PREFIX "" OUTPUT_NAME fortran UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ferry/22)
add_dependencies(ferry_wrappers ferry_fortran_plugin)
