file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
ferry_compiler_plugin(ferry_fortran_plugin fortran 22 ${sources} ../compat/flang.cpp)
target_include_directories(ferry_fortran_plugin SYSTEM PRIVATE ${FERRY_FLANG_ROOT}/include)
# In C++20, the vectors of incomplete types in flang's headers are errors to clang.
set_source_files_properties(compiler_instance.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -std=c++17)

set(probe ${CMAKE_CURRENT_BINARY_DIR}/real_kinds)
file(WRITE ${probe}.f90 "use iso_fortran_env\nprint '(i0)', sum(2**real_kinds)\nend\n")
execute_process(COMMAND ${FERRY_FLANG} ${probe}.f90 -o ${probe} COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${probe} OUTPUT_VARIABLE kind_bits OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
target_compile_definitions(ferry_fortran_plugin PRIVATE FLANG_LITTLE_ENDIAN=1 FERRY_REAL_KIND_BITS=${kind_bits})
target_compile_options(ferry_fortran_plugin PRIVATE -O0)
