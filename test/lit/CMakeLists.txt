find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
find_file(FERRY_LIT lit.py PATHS ${FERRY_LLVM_ROOT}/build/utils/lit /usr/lib/llvm-19/build/utils/lit NO_DEFAULT_PATH REQUIRED DOC "LLVM's test runner")
find_program(FERRY_FILECHECK FileCheck HINTS ${FERRY_LLVM_BIN} /usr/lib/llvm-19/bin REQUIRED)

list(TRANSFORM FERRY_CLANG_MAJORS PREPEND has-clang- OUTPUT_VARIABLE features)
if(FERRY_FLANG AND FERRY_HAVE_CUDA)
  list(APPEND features flang)
endif()
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
list(JOIN features " " feature_words)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/features "${feature_words}")

foreach(clang major IN ZIP_LISTS FERRY_CLANGS FERRY_CLANG_MAJORS)
  add_test(NAME lit.clang-${major} COMMAND ${Python3_EXECUTABLE} ${FERRY_LIT} --succinct --verbose -D clang=${clang}
    -D programs=${CMAKE_CURRENT_BINARY_DIR}/clang-${major} ${CMAKE_CURRENT_BINARY_DIR})
  set_tests_properties(lit.clang-${major} PROPERTIES TIMEOUT 1800)
endforeach()
set_tests_properties(lit.clang-${FERRY_DEFAULT_MAJOR} PROPERTIES LABELS quick)
