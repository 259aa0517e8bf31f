add_library(ferry_heap SHARED areas.cpp callers.cpp futexes.cpp heap.cpp large_allocations.cpp malloc.cpp mappings.cpp
  requirement.cpp small_allocations.cpp stacks.cpp system_calls.cpp)
# Any other model of thread-local storage may call malloc. A compiler that treats malloc and calloc as
# built-ins may make them call themselves.
target_compile_options(ferry_heap PRIVATE -ftls-model=initial-exec -fno-builtin-malloc -fno-builtin-calloc -fno-plt)
# Mimalloc defines malloc and `operator new` too, so the loader must search libc and libstdc++ before it.
target_link_libraries(ferry_heap PRIVATE -Wl,--no-as-needed stdc++ c Threads::Threads mimalloc ${CMAKE_DL_LIBS})
set_target_properties(ferry_heap PROPERTIES SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  BUILD_WITH_INSTALL_RPATH ON)

add_library(ferry_heap_stub SHARED requirement.cpp)
target_link_options(ferry_heap_stub PRIVATE LINKER:-soname,$<TARGET_SONAME_FILE_NAME:ferry_heap>)
set_target_properties(ferry_heap_stub PROPERTIES NO_SONAME ON PREFIX "" OUTPUT_NAME heap-stub
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ferry)
# Clang passes every shared library of a link on to the CPU image's link too, without `--as-needed`. It does
# not pass on a linker script, so the stub is named through one. Each linker looks for it beside the script.
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/lib/ferry/heap.ld CONTENT "INPUT(AS_NEEDED(heap-stub.so))\n")

foreach(target ferry_heap ferry_heap_stub)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_options(${target} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/versions.map LINKER:-z,defs
    LINKER:-z,nodelete)
endforeach()
add_dependencies(ferry_wrappers ferry_heap ferry_heap_stub)
