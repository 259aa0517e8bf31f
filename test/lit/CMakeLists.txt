find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
find_file(FERRY_LIT lit.py PATHS ${FERRY_LLVM_ROOT}/build/utils/lit /usr/lib/llvm-19/build/utils/lit NO_DEFAULT_PATH REQUIRED DOC "LLVM's test runner")
find_program(FERRY_FILECHECK FileCheck HINTS ${FERRY_LLVM_BIN} /usr/lib/llvm-19/bin REQUIRED)

list(TRANSFORM FERRY_CLANG_MAJORS PREPEND has-clang- OUTPUT_VARIABLE features)
if(FERRY_FLANG AND FERRY_HAVE_CUDA)
  list(APPEND features flang)
endif()
if(sm_120 IN_LIST FERRY_PTXAS_ARCHS)
  list(APPEND features has-sm_120)
endif()
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
list(JOIN features " " feature_words)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/features "${feature_words}")
# For `pack`.
add_custom_target(ferry_mimalloc_link ALL
  COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE:mimalloc> $<TARGET_SONAME_FILE_NAME:mimalloc>)

# The simulator keeps every core busy, and the stress tests slow down many times over beside it. So each suite has
# the machine to itself, and its stress tests run one at a time.
foreach(clang major IN ZIP_LISTS FERRY_CLANGS FERRY_CLANG_MAJORS)
  set(lit ${Python3_EXECUTABLE} ${FERRY_LIT} --succinct --verbose -D clang=${clang} -D seconds=240
    -D programs=${CMAKE_CURRENT_BINARY_DIR}/clang-${major} ${CMAKE_CURRENT_BINARY_DIR})
  if(major EQUAL FERRY_DEFAULT_MAJOR)
    add_test(NAME lit.clang-${major} COMMAND ${lit} --filter-out=stress/)
    add_test(NAME stress.clang-${major} COMMAND ${lit} --filter=stress/ --workers=1)
    set_tests_properties(stress.clang-${major} PROPERTIES TIMEOUT 1800 RUN_SERIAL ON)
    # The same programs, through `ferry serve`. Those left out take long, and differ only in their GPU code.
    add_test(NAME lit.remote COMMAND ${lit} -D remote= "--filter-out=stress/s|device_runtime/(reductions|schedules)")
    set_tests_properties(lit.remote PROPERTIES TIMEOUT 1800 RUN_SERIAL ON)
    if(FERRY_HAVE_CUDA)
      # The folders that test GPU code, without the passes of compiler/passes/optimize.
      add_test(NAME lit.unoptimized COMMAND ${lit} -D disable-passes=optimize -D device=sim
        -D programs=${CMAKE_CURRENT_BINARY_DIR}/unoptimized "--filter=kernels/|constructs/|fortran/(concurrent|loops|teams)")
      set_tests_properties(lit.unoptimized PROPERTIES TIMEOUT 1800 RUN_SERIAL ON)
    endif()
  else()
    # These test the host runtime, the simulator or flang, so one clang's are enough. The generated kernels cover each
    # clang's reductions and schedules.
    add_test(NAME lit.clang-${major} COMMAND ${lit}
      "--filter-out=(stress|api|fortran|lifecycle|ptx|sharing|simulator|threads|validation)/|device_runtime/(reductions|schedules)")
  endif()
  set_tests_properties(lit.clang-${major} PROPERTIES TIMEOUT 1800 RUN_SERIAL ON)
endforeach()
set_tests_properties(lit.clang-${FERRY_DEFAULT_MAJOR} PROPERTIES LABELS quick)
