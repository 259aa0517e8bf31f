find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
foreach(major root IN ZIP_LISTS FERRY_CLANG_MAJORS FERRY_LLVM_ROOTS)
  if(TARGET ferry_passes_${major})
    add_test(NAME passes.llvm-${major} COMMAND ${Python3_EXECUTABLE} ${FERRY_LIT} --succinct --verbose
      -D opt=${root}/bin/opt -D plugin=$<TARGET_FILE:ferry_passes_${major}> -D major=${major} ${CMAKE_CURRENT_BINARY_DIR})
    set_tests_properties(passes.llvm-${major} PROPERTIES LABELS quick)
  endif()
endforeach()
add_test(NAME passes.layout COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_layout.py)
set_tests_properties(passes.layout PROPERTIES LABELS quick)
