find_package(Threads REQUIRED)
find_path(FERRY_JSON_INCLUDE nlohmann/json.hpp REQUIRED)
find_path(FERRY_FMT_INCLUDE fmt/core.h REQUIRED)

# Abseil's B-trees are headers plus two small helper libraries. These are linked statically, as Ferry may
# need no shared library that its users' programs do not already have.
find_path(FERRY_ABSL_INCLUDE absl/container/btree_map.h REQUIRED)
find_library(FERRY_ABSL_THROW libabsl_throw_delegate.a REQUIRED)
find_library(FERRY_ABSL_LOG libabsl_raw_logging_internal.a REQUIRED)

add_library(ferry_support STATIC
  attached_ptx.cpp
  elf_file.cpp
  error.cpp
  files.cpp
  format.cpp
  fortran_units.cpp
  imports.cpp
  job.cpp
  kernel_name.cpp
  loaded_objects.cpp
  memory_faults.cpp
  memory_map.cpp
  output_file.cpp
  process.cpp
  settings.cpp
  text.cpp
  threads.cpp
  values.cpp
  waiting.cpp
  workers.cpp)
target_include_directories(ferry_support PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(ferry_support SYSTEM PUBLIC ${FERRY_JSON_INCLUDE} ${FERRY_FMT_INCLUDE} ${FERRY_ABSL_INCLUDE})
target_link_libraries(ferry_support PUBLIC Threads::Threads ${CMAKE_DL_LIBS} ${FERRY_ABSL_THROW} ${FERRY_ABSL_LOG})

add_library(ferry_ptx STATIC ptx/linked_program.cpp ptx/parser.cpp ptx/scanner.cpp ptx/types.cpp)
target_link_libraries(ferry_ptx PUBLIC ferry_support)
