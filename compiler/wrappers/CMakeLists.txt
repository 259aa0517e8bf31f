function(json_string result text)
  string(REGEX REPLACE "[\\\"]" "\\\\\\0" escaped "${text}")
  set(${result} "\"${escaped}\"" PARENT_SCOPE)
endfunction()

set(config "{\"versions\": {}}")
set(paths clang ${FERRY_CLANG})
if(FERRY_HAVE_CUDA)
  list(APPEND paths cuda ${FERRY_CUDA_ROOT})
endif()
if(FERRY_FLANG)
  list(APPEND paths flang ${FERRY_FLANG})
endif()
while(paths)
  list(POP_FRONT paths key path)
  json_string(path "${path}")
  string(JSON config SET "${config}" ${key} "${path}")
endwhile()
foreach(clang major IN ZIP_LISTS FERRY_CLANGS FERRY_CLANG_MAJORS)
  execute_process(COMMAND ${clang} -dumpmachine OUTPUT_VARIABLE triple OUTPUT_STRIP_TRAILING_WHITESPACE)
  execute_process(COMMAND ${clang} "-###" -c -x c /dev/null ERROR_VARIABLE job)
  string(REGEX MATCH "\"-isysroot\" \"([^\"]*)\"" job "${job}")
  json_string(sysroot "${CMAKE_MATCH_1}")
  json_string(clang "${clang}")
  list(JOIN FERRY_GPU_ARCHS_${major} "," archs)
  string(JSON config SET "${config}" versions ${major}
    "{\"clang\": ${clang}, \"triple\": \"${triple}\", \"sysroot\": ${sysroot}, \"architectures\": \"${archs}\"}")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/lib/ferry/compilers.json CONTENT "@config@\n" @ONLY)

# The newest LLVM knows the options of the others, and can read their objects.
set(llvm ferry_llvm_${FERRY_NEWEST_MAJOR})
add_library(ferry_wrapper_parts STATIC build.cpp build_tools.cpp clang.cpp command_line.cpp image_checks.cpp images.cpp
  installation.cpp kernel_report.cpp link_checks.cpp link_inputs.cpp missing_symbols.cpp processes.cpp
  response_files.cpp toolkit.cpp toolkit_tools.cpp)
target_link_libraries(ferry_wrapper_parts PUBLIC ferry_ptx ferry_images ${llvm}_headers)
target_compile_options(ferry_wrapper_parts PUBLIC -O1)

add_library(ferry_clang19_entries OBJECT clang19_entries.cpp)
target_include_directories(ferry_clang19_entries PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(ferry_clang19_entries PRIVATE -fno-sanitize=all -fno-lto)
set(clang19_entries ${PROJECT_BINARY_DIR}/lib/ferry/clang19-entries.o)
add_custom_command(OUTPUT ${clang19_entries} DEPENDS ferry_clang19_entries $<TARGET_OBJECTS:ferry_clang19_entries>
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_OBJECTS:ferry_clang19_entries> ${clang19_entries} VERBATIM)
add_custom_target(ferry_link_objects ALL DEPENDS ${clang19_entries})
add_dependencies(ferry_wrappers ferry_link_objects)

function(ferry_compiler_tool target function file llvm_libraries)
  cmake_path(GET file PARENT_PATH folder)
  cmake_path(GET file FILENAME name)
  file(RELATIVE_PATH prefix /${folder} /)
  add_executable(${target} main.cpp ${ARGN})
  target_compile_definitions(${target} PRIVATE FERRY_TOOL=${function} FERRY_PREFIX="${prefix}")
  target_link_libraries(${target} PRIVATE ferry_wrapper_parts ${llvm_libraries})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  add_dependencies(ferry_wrappers ${target})
endfunction()

# Loading all of LLVM as a shared library would add 20 ms to each step of a build. Only ferry-fortran does, for
# flang's driver.
ferry_compiler_tool(ferry_cc run_cc bin/ferry-cc ${llvm}_static)
ferry_compiler_tool(ferry_cxx run_cxx bin/ferry-c++ ${llvm}_static)
if(FERRY_FLANG)
  ferry_compiler_tool(ferry_fortran run_fortran bin/ferry-fortran ferry_clang_22_shared flang.cpp flang_jobs.cpp
    flang_messages.cpp mpi_interfaces.cpp mpi_module.cpp rewrites/atomic_compare.cpp rewrites/clauses.cpp
    rewrites/concurrent_loops.cpp rewrites/data.cpp rewrites/declared_reductions.cpp rewrites/directive.cpp rewrites/loops.cpp
    rewrites/metadirectives.cpp rewrites/rewrite.cpp rewrites/selector.cpp rewrites/source.cpp rewrites/variants.cpp)
else()
  ferry_compiler_tool(ferry_fortran run_fortran bin/ferry-fortran ${llvm}_static no_flang.cpp)
endif()

# Clang's tools, such as clangd, read these files from the folder of the compiler that compile_commands.json names.
foreach(mode clang clang++)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/bin/${mode}.cfg CONTENT
    "-fopenmp\n-isystem <CFGDIR>/../lib/ferry/overlay\n-idirafter <CFGDIR>/../lib/ferry/libomp\n-idirafter <CFGDIR>/../include\n")
endforeach()

if(FERRY_HAVE_CUDA)
  set(toolkit lib/ferry/toolkit)
  ferry_compiler_tool(ferry_ptxas run_ptxas ${toolkit}/bin/ptxas ${llvm}_static)
  ferry_compiler_tool(ferry_nvlink run_nvlink ${toolkit}/bin/nvlink ${llvm}_static)
  # Clang 19 takes a ptxas only from a folder that has these two files. In a link it reads just the version.
  file(STRINGS ${FERRY_CUDA_INCLUDE}/cuda.h version REGEX "^#define CUDA_VERSION ")
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/${toolkit}/include/cuda.h CONTENT "${version}\n")
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/${toolkit}/nvvm/libdevice/libdevice.10.bc CONTENT "")
endif()
