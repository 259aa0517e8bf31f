# All that a program needs in order to be built, apart from the two runtimes.
add_custom_target(ferry_wrappers)

# A plugin works only in the version of LLVM that it was compiled for, and takes LLVM's code from the program that
# loads it. Nearly all of a file's time would go on LLVM's headers, so its files are compiled as one.
function(ferry_compiler_plugin target name major)
  add_library(${target} MODULE ${ARGN} ${PROJECT_SOURCE_DIR}/compiler/unit.cpp)
  target_link_libraries(${target} PRIVATE ferry_support ferry_llvm_${major}_headers)
  target_compile_options(${target} PRIVATE -g0)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name} UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ferry/${major})
  add_dependencies(ferry_wrappers ${target})
endfunction()

add_subdirectory(wrappers)
add_subdirectory(clang)
add_subdirectory(passes)
if(FERRY_HAVE_CUDA AND FERRY_FLANG)
  add_subdirectory(flang)
endif()
