set(wrapper_cuda_root "")
set(wrapper_flang "")
if(FERRY_HAVE_CUDA)
  set(wrapper_cuda_root ${FERRY_CUDA_ROOT})
endif()
if(FERRY_FLANG)
  set(wrapper_flang ${FERRY_FLANG})
endif()
set(wrapper_versions "")
foreach(clang major IN ZIP_LISTS FERRY_CLANGS FERRY_CLANG_MAJORS)
  string(APPEND wrapper_versions "clang.${major}=${clang}\narchitectures.${major}=${FERRY_GPU_ARCHS_${major}}\n")
endforeach()
configure_file(compilers.conf.in ${PROJECT_BINARY_DIR}/lib/ferry/compilers.conf @ONLY)

add_library(ferry_compiler_driver STATIC build.cpp clang.cpp command_line.cpp flang.cpp flang_messages.cpp host_sources.cpp
  images.cpp installation.cpp kernel_report.cpp link_inputs.cpp missing_symbols.cpp mpi_module.cpp response_files.cpp
  toolkit_tools.cpp)
target_include_directories(ferry_compiler_driver SYSTEM PRIVATE ${FERRY_LLVM_ROOT}/include)
# Loading all of LLVM as a shared library would add 20 ms to each step of a build.
target_link_libraries(ferry_compiler_driver PUBLIC ferry_ptx
  PRIVATE ferry_plugin ${FERRY_LLVM_ROOT}/lib/libLLVMSupport.a ${FERRY_LLVM_ROOT}/lib/libLLVMDemangle.a)
target_link_options(ferry_compiler_driver INTERFACE LINKER:--gc-sections)
target_compile_options(ferry_compiler_driver PUBLIC -O1)

add_library(ferry_older_entries OBJECT older_entries.cpp)
target_include_directories(ferry_older_entries PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(ferry_older_entries PRIVATE -fno-sanitize=all -fno-lto)
set(older_entries ${PROJECT_BINARY_DIR}/lib/ferry/older-entries.o)
add_custom_command(OUTPUT ${older_entries} DEPENDS ferry_older_entries $<TARGET_OBJECTS:ferry_older_entries>
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_OBJECTS:ferry_older_entries> ${older_entries} VERBATIM)
add_custom_target(ferry_link_objects ALL DEPENDS ${older_entries})
add_dependencies(ferry_wrappers ferry_link_objects)

function(ferry_compiler_tool target function file)
  cmake_path(GET file PARENT_PATH folder)
  cmake_path(GET file FILENAME name)
  file(RELATIVE_PATH prefix /${folder} /)
  add_executable(${target} ../main.cpp)
  target_compile_definitions(${target} PRIVATE FERRY_TOOL=${function} FERRY_PREFIX="${prefix}")
  target_link_libraries(${target} PRIVATE ferry_compiler_driver)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
endfunction()

ferry_compiler_tool(ferry_cc run_cc bin/ferry-cc)
ferry_compiler_tool(ferry_cxx run_cxx bin/ferry-c++)
ferry_compiler_tool(ferry_fortran run_fortran bin/ferry-fortran)
add_dependencies(ferry_wrappers ferry_cc ferry_cxx ferry_fortran)

if(FERRY_HAVE_CUDA)
  set(toolkit lib/ferry/toolkit)
  ferry_compiler_tool(ferry_ptxas run_ptxas ${toolkit}/bin/ptxas)
  ferry_compiler_tool(ferry_nvlink run_nvlink ${toolkit}/bin/nvlink)
  add_dependencies(ferry_wrappers ferry_ptxas ferry_nvlink)
  # Clang 19 takes a ptxas only from a folder that has these two files. In a link it reads just the version.
  file(STRINGS ${FERRY_CUDA_INCLUDE}/cuda.h version REGEX "^#define CUDA_VERSION ")
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/${toolkit}/include/cuda.h CONTENT "${version}\n")
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/${toolkit}/nvvm/libdevice/libdevice.10.bc CONTENT "")
endif()
