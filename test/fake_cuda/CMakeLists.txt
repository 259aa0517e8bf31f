if(NOT FERRY_HAVE_CUDA)
  return()
endif()

# In a folder of its own, where only a test that names it in LD_LIBRARY_PATH finds it.
add_library(fake_cuda SHARED copy_kernels.cpp devices.cpp graphs.cpp image.cpp machine.cpp memory.cpp modules.cpp sharing.cpp
  streams.cpp)
target_include_directories(fake_cuda PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(fake_cuda SYSTEM PRIVATE ${FERRY_CUDA_INCLUDE})
target_compile_options(fake_cuda PRIVATE -O1 -fno-sanitize=all)
target_link_options(fake_cuda PRIVATE -fno-sanitize=all LINKER:-z,defs LINKER:-Bsymbolic-functions)
set_target_properties(fake_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/driver)

if(FERRY_SANITIZE)
  return()
endif()

# Real OpenMP programs, for tests of the whole library on the stand-in.
foreach(part probe counting_malloc)
  add_library(fake_cuda_${part} OBJECT programs/${part}.cpp)
  target_include_directories(fake_cuda_${part} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(fake_cuda_${part} PRIVATE -O0 -fno-sanitize=all)
endforeach()
set(compiler ${PROJECT_BINARY_DIR}/bin/ferry-c++)
set(compiler_parts ${PROJECT_BINARY_DIR}/lib/ferry/${FERRY_DEFAULT_MAJOR}/runtime.bc
  ferry_front_end_${FERRY_DEFAULT_MAJOR} ferry_passes_${FERRY_DEFAULT_MAJOR})
function(add_program name stem)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/programs/${stem}.cpp)
  set(objects $<TARGET_OBJECTS:fake_cuda_probe> ${ARGN})
  add_custom_command(OUTPUT ${name}
    COMMAND ${compiler} --offload-arch=sm_90 --cpu-image -O1 -fopenmp-extensions ${source} ${objects} -o ${name}
    DEPENDS ${compiler} ${compiler_parts} ${source} programs/probe.h ${objects} VERBATIM)
endfunction()
set(own_malloc $<TARGET_OBJECTS:fake_cuda_counting_malloc>)
add_program(scenarios scenarios ${own_malloc})
add_program(shortages shortages ${own_malloc})
add_program(time_steps time_steps)
add_program(unified_memory unified_memory)
add_program(unified_memory_with_own_malloc unified_memory ${own_malloc})
add_custom_target(fake_cuda_programs ALL DEPENDS scenarios shortages time_steps unified_memory unified_memory_with_own_malloc)
add_dependencies(fake_cuda_programs fake_cuda fake_cuda_probe fake_cuda_counting_malloc ferry ferry_device_runtime
  ferry_wrappers)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME stand_in.programs COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_programs.py --verbose)
set_tests_properties(stand_in.programs PROPERTIES TIMEOUT 300 ENVIRONMENT STAND_IN_BUILD_DIR=${CMAKE_CURRENT_BINARY_DIR})
