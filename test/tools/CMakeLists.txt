find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB tool_tests CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS tool_tests)
  cmake_path(GET script STEM name)
  string(REPLACE "test_" "tools." name ${name})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${script} --verbose)
  set_tests_properties(${name} PROPERTIES LABELS tools TIMEOUT 600
    ENVIRONMENT "BUILD_DIR=${PROJECT_BINARY_DIR};LLVM_BIN=${FERRY_LLVM_BIN};HAVE_CUDA=${FERRY_HAVE_CUDA}")
endforeach()
