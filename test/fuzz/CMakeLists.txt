# Every build knows the targets, so that they are linted. Only a clang build with AddressSanitizer runs them.
add_library(fuzz_target OBJECT parsers.cpp)
target_link_libraries(fuzz_target PUBLIC ferry_support)
add_library(fuzz_server_target OBJECT server.cpp)
target_link_libraries(fuzz_server_target PUBLIC ferry_plugin ferry_messages)
if(NOT FERRY_SANITIZE MATCHES address)
  execute_process(COMMAND ${FERRY_CLANG} -print-resource-dir OUTPUT_VARIABLE resources OUTPUT_STRIP_TRAILING_WHITESPACE)
  file(CREATE_LINK ${resources}/include/fuzzer ${CMAKE_CURRENT_BINARY_DIR}/fuzzer SYMBOLIC)
  foreach(target fuzz_target fuzz_server_target)
    target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endforeach()
  return()
endif()

# The parsers are compiled again, with coverage.
set(parsers plugin/images/cubin.cpp plugin/images/image_format.cpp support/ptx/attached_ptx.cpp support/ptx/parser.cpp
  support/ptx/scanner.cpp support/ptx/types.cpp runtime/abi/entry_decoder.cpp runtime/mapping/source_text.cpp
  support/elf/elf_file.cpp support/base/error.cpp support/base/format.cpp support/os/c_streams.cpp support/os/fortran_units.cpp
  support/os/job.cpp
  support/base/kernel_name.cpp support/settings/settings.cpp support/base/text.cpp support/base/values.cpp)
list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/)
add_executable(fuzz_parsers ${parsers})
set_target_properties(fuzz_parsers PROPERTIES UNITY_BUILD OFF)
target_compile_options(fuzz_target PUBLIC -fsanitize=fuzzer)
target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
target_link_libraries(fuzz_parsers PRIVATE fuzz_target)

file(GLOB images ${FERRY_PLAIN_BUILD}/test/unit/test_kernels.sm_90.cubin ${FERRY_PLAIN_BUILD}/test/unit/test_kernels.so
  ${FERRY_PLAIN_BUILD}/test/unit/test_kernels.ptx)
list(JOIN images "," seeds)
add_test(NAME fuzz COMMAND fuzz_parsers -seed=1 -runs=10000 -max_len=20000 -verbosity=0 -seed_inputs=${seeds})

file(GLOB server_parts ${PROJECT_SOURCE_DIR}/plugin/drivers/remote/server/*.cpp)
add_executable(fuzz_server ${server_parts})
target_compile_options(fuzz_server_target PUBLIC -fsanitize=fuzzer)
target_link_options(fuzz_server PRIVATE -fsanitize=fuzzer)
target_link_libraries(fuzz_server PRIVATE fuzz_server_target)
add_test(NAME fuzz.server COMMAND fuzz_server -seed=1 -runs=10000 -max_len=300 -len_control=0 -verbosity=0)
