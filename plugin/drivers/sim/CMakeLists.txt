target_sources(ferry_plugin PRIVATE accesses.cpp block.cpp block_scheduler.cpp c_library.cpp device_heap.cpp device_memory.cpp
  formatting.cpp gpu_thread.cpp launch.cpp range_allocator.cpp rounding.cpp services.cpp sim_driver.cpp sim_module.cpp translation.cpp
  warp_operations.cpp)

if(NOT FERRY_SANITIZE)
  add_subdirectory(translator)
endif()
