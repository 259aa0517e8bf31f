add_executable(ferry_translator bit_instructions.cpp cache.cpp comparison_instructions.cpp control_instructions.cpp
  conversion_instructions.cpp floating_instructions.cpp frame.cpp function_translator.cpp host_compiler.cpp
  integer_instructions.cpp layout.cpp main.cpp memory_instructions.cpp opcode.cpp operands.cpp program_translator.cpp
  special_registers.cpp synchronization_instructions.cpp)
target_compile_definitions(ferry_translator PRIVATE FERRY_LINKER="${CMAKE_LINKER}")
target_compile_options(ferry_translator PRIVATE -O1)
target_link_libraries(ferry_translator PRIVATE ferry_plugin ferry_ptx ferry_llvm_${FERRY_DEFAULT_MAJOR}_shared)
# Nearly all of a file's time would go on LLVM's headers, so the files are compiled as one.
set_target_properties(ferry_translator PROPERTIES OUTPUT_NAME translate-ptx UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ferry)
