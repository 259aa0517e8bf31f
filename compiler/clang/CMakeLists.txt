# It is a library of its own because the linkers, which load the passes, do not have clang's code.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(major IN LISTS FERRY_CLANG_MAJORS)
  ferry_compiler_plugin(ferry_front_end_${major} front-end ${major} ${sources} ../compat/clang.cpp)
  # GCC sees a null pointer in a branch of clang's lazy pointers that is never taken.
  target_compile_options(ferry_front_end_${major} PRIVATE -O1 -Wno-nonnull)
endforeach()
foreach(header complex_cmath.h bits/floatn.h)
  configure_file(include/${header} ${PROJECT_BINARY_DIR}/lib/ferry/include/${header} COPYONLY)
endforeach()
