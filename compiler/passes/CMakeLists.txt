# A plugin works only in the version of LLVM that it was compiled for, and takes LLVM's code from the program that
# loads it.
foreach(major root IN ZIP_LISTS FERRY_CLANG_MAJORS FERRY_LLVM_ROOTS)
  if(NOT major IN_LIST FERRY_SUPPORTED_MAJORS)
    continue()
  endif()
  set(target ferry_passes_${major})
  add_library(${target} MODULE fortran_kernels.cpp fortran_maths.cpp fortran_tasks.cpp line_directives.cpp
    line_scopes.cpp pipeline.cpp simd_hints.cpp user_lines.cpp)
  target_include_directories(${target} SYSTEM PRIVATE ${root}/include)
  target_link_libraries(${target} PRIVATE ferry_support)
  target_compile_options(${target} PRIVATE -O1)
  # Nearly all of a file's time would go on LLVM's headers, so the files are compiled as one.
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME passes UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ferry/${major})
  add_dependencies(ferry_wrappers ${target})
endforeach()
