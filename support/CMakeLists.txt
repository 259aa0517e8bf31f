# Ferry may need no shared library that its users' programs do not already have. So base/format.cpp compiles fmt, and
# the two helper libraries of Abseil's B-trees come from the archives that lie beside the package's own libraries.
get_target_property(absl_library absl::throw_delegate LOCATION)
cmake_path(GET absl_library PARENT_PATH absl_folder)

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
  os/files.cpp
  os/fortran_units.cpp
  os/job.cpp
  os/memory_map.cpp
  os/output_file.cpp
  os/process.cpp
  ptx/attached_ptx.cpp
  settings/device_variables.cpp
  settings/settings.cpp
  sync/threads.cpp
  sync/waiting.cpp
  sync/workers.cpp)
target_include_directories(ferry_support PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(ferry_support SYSTEM PUBLIC $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>
  $<TARGET_PROPERTY:absl::btree,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(ferry_support PUBLIC Threads::Threads nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS}
  ${absl_folder}/libabsl_throw_delegate.a ${absl_folder}/libabsl_raw_logging_internal.a)

add_library(ferry_ptx STATIC ptx/linked_program.cpp ptx/parser.cpp ptx/scanner.cpp ptx/types.cpp)
target_link_libraries(ferry_ptx PUBLIC ferry_support)
