find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
find_file(FERRY_LIT lit.py PATHS ${FERRY_LLVM_ROOT}/build/utils/lit NO_DEFAULT_PATH REQUIRED DOC "LLVM's test runner")
find_program(FERRY_FILECHECK FileCheck HINTS ${FERRY_LLVM_BIN} REQUIRED)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

add_test(NAME lit COMMAND ${Python3_EXECUTABLE} ${FERRY_LIT} --succinct --verbose ${CMAKE_CURRENT_BINARY_DIR})
set_tests_properties(lit PROPERTIES TIMEOUT 1800)
