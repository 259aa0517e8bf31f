# The `ferry` command uses this part too.
add_library(ferry_formats STATIC profile/profile.cpp profile/profile_json.cpp record/recording.cpp)
target_link_libraries(ferry_formats PUBLIC ferry_support)
# This code runs only once, and the JSON library is slow to optimise.
target_compile_options(ferry_formats PRIVATE -O1)

add_library(ferry_observers STATIC
  announcer.cpp
  check/access_check.cpp
  check/checker.cpp
  check/host_lines.cpp
  check/reports.cpp
  check/shadow.cpp
  check/simulator_checks.cpp
  check/stale_reads.cpp
  check/system_buffers.cpp
  log.cpp
  nvtx.cpp
  observer.cpp
  observer_list.cpp
  ompt/callbacks.cpp
  ompt/device_trace.cpp
  ompt/tool.cpp
  profile/early_exits.cpp
  profile/profiler.cpp
  profile/waste.cpp
  record/launch_saver.cpp
  trace.cpp)
target_link_libraries(ferry_observers PUBLIC ferry_core ferry_formats)
# The wrappers' folder has libomp's headers without the rest of clang's.
target_include_directories(ferry_observers SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/lib/ferry/libomp ${FERRY_CUDA_INCLUDE})
