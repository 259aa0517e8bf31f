# Only the switch between stacks is taken from Boost.Context, and statically: Ferry may need no shared library that
# its users' programs do not already have.
find_path(FERRY_BOOST_INCLUDE boost/context/detail/fcontext.hpp REQUIRED)
find_library(FERRY_BOOST_CONTEXT libboost_context.a REQUIRED)

target_sources(ferry_plugin PRIVATE accesses.cpp block.cpp c_library.cpp device_heap.cpp device_memory.cpp
  formatting.cpp gpu_thread.cpp launch.cpp range_allocator.cpp rounding.cpp services.cpp sim_driver.cpp sim_module.cpp
  warp_operations.cpp workers.cpp)
target_include_directories(ferry_plugin SYSTEM PRIVATE ${FERRY_BOOST_INCLUDE})
target_link_libraries(ferry_plugin PRIVATE ${FERRY_BOOST_CONTEXT})

if(NOT FERRY_SANITIZE)
  add_subdirectory(translator)
endif()
