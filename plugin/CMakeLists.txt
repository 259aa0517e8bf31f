add_library(ferry_images STATIC images/cubin.cpp images/image_format.cpp)
target_link_libraries(ferry_images PUBLIC ferry_support)

add_library(ferry_plugin STATIC
  device.cpp
  drivers/common/host_context.cpp
  drivers/common/memory_library.cpp
  drivers/common/pinned_ring.cpp
  drivers/common/shared_pages.cpp
  drivers/common/strided.cpp
  drivers/common/thread_stream.cpp
  drivers/cpu/cpu_driver.cpp
  drivers/cpu/cpu_module.cpp
  drivers/driver.cpp
  drivers/platforms.cpp
  memory/budget.cpp
  memory/claims.cpp
  memory/memory.cpp
  memory/pins.cpp
  memory/pool.cpp
  memory/registry.cpp
  sharing/shared_buffer.cpp
  sharing/shared_event.cpp
  sharing/shared_name.cpp
  streams/collector.cpp
  streams/device_clock.cpp
  streams/event_pool.cpp
  streams/queue.cpp
  streams/reclaimer.cpp
  streams/work_stream.cpp
  transfer/batch.cpp
  transfer/copy_threads.cpp
  transfer/pipeline.cpp
  transfer/staging_ring.cpp
  transfer/transfers.cpp)
target_link_libraries(ferry_plugin PUBLIC ferry_images)
add_subdirectory(drivers/remote)

if(FERRY_HAVE_CUDA)
  target_sources(ferry_plugin PRIVATE
    drivers/common/copy_kernels/copy_kernels.cpp
    drivers/cuda/cuda_api.cpp
    drivers/cuda/cuda_context.cpp
    drivers/cuda/cuda_driver.cpp
    drivers/cuda/cuda_module.cpp
    drivers/cuda/cuda_shared_memory.cpp
    drivers/cuda/cuda_stream.cpp
    drivers/cuda/late_teardown.cpp
    drivers/cuda/launch_series.cpp)
  target_include_directories(ferry_plugin SYSTEM PRIVATE ${FERRY_CUDA_INCLUDE})
  include(drivers/common/copy_kernels/CopyImages.cmake)
  ferry_embed_copy_kernels(ferry_plugin)
  add_subdirectory(drivers/sim)
else()
  target_sources(ferry_plugin PRIVATE drivers/cuda/no_toolkit.cpp)
endif()
