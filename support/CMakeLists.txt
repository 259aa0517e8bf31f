add_library(ferry_support STATIC
  base/error.cpp
  base/format.cpp
  base/kernel_name.cpp
  base/text.cpp
  base/values.cpp
  elf/elf_file.cpp
  elf/loaded_objects.cpp
  hooks/imports.cpp
  hooks/memory_faults.cpp
  os/c_streams.cpp
  os/files.cpp
  os/fortran_units.cpp
  os/job.cpp
  os/memory_map.cpp
  os/output_file.cpp
  os/process.cpp
  processor/signal_context.cpp
  processor/stream_copy.cpp
  ptx/attached_ptx.cpp
  ptx/version.cpp
  settings/device_variables.cpp
  settings/settings.cpp
  sync/threads.cpp
  sync/waiting.cpp
  sync/workers.cpp)
target_include_directories(ferry_support PUBLIC ${PROJECT_SOURCE_DIR})
# Ferry may need no shared library that its users' programs do not already have. So base/format.cpp compiles fmt, and
# the linker drops Abseil's libraries, as the containers that Ferry uses are all in its headers.
target_include_directories(ferry_support SYSTEM PUBLIC $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(ferry_support PUBLIC absl::btree absl::cleanup absl::function_ref absl::inlined_vector
  nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS} rt)
set_source_files_properties(base/format.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_options(ferry_support PUBLIC LINKER:--as-needed)

add_library(ferry_ptx STATIC ptx/linked_program.cpp ptx/parser.cpp ptx/scanner.cpp ptx/types.cpp)
target_link_libraries(ferry_ptx PUBLIC ferry_support)
