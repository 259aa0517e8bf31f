# The parts that unit tests reach without libomp.
add_library(ferry_core STATIC
  constructs/geometry.cpp
  devices/available_devices.cpp
  devices/selection.cpp
  images/kernel.cpp
  images/fortran_records.cpp
  images/message_text.cpp
  images/messages.cpp
  images/program.cpp
  images/requirements.cpp
  images/specialization.cpp
  images/vtables.cpp
  mapping/clauses.cpp
  mapping/copy_planner.cpp
  mapping/loose_pointers.cpp
  mapping/matcher.cpp
  mapping/mirror.cpp
  mapping/permanent.cpp
  mapping/placement.cpp
  mapping/planner.cpp
  mapping/present_table.cpp
  mapping/source_text.cpp
  mapping/table_text.cpp
  tasks/task_graph.cpp
  unified/host_memory.cpp
  unified/migration.cpp
  unified/registrations.cpp
  unified/unified_memory.cpp)
target_link_libraries(ferry_core PUBLIC ferry_plugin)

add_subdirectory(observers)

add_library(ferry SHARED
  ../support/hooks/last_thread.cpp
  ../support/hooks/loader_lock.cpp
  abi/clang_items.cpp
  abi/clause_decoder.cpp
  abi/constructs.cpp
  abi/entry_decoder.cpp
  abi/fortran_descriptors.cpp
  abi/fortran_values.cpp
  abi/host_loops.cpp
  abi/interop_construct.cpp
  abi/registration.cpp
  abi/shutdown.cpp
  abi/stride_decoder.cpp
  abi/stride_records.cpp
  abi/tasks.cpp
  abi/unsupported.cpp
  api/allocation.cpp
  api/copies.cpp
  api/device_ids.cpp
  api/devices.cpp
  api/explicit_copy.cpp
  api/interop.cpp
  api/presence.cpp
  api/routine_task.cpp
  api/sharing.cpp
  constructs/backlog.cpp
  constructs/constants.cpp
  constructs/construct.cpp
  constructs/explanation.cpp
  constructs/failure.cpp
  constructs/kernel_call.cpp
  constructs/moved_waits.cpp
  constructs/preloader.cpp
  constructs/queued_construct.cpp
  constructs/reduction_results.cpp
  constructs/run_ahead.cpp
  devices/binding.cpp
  devices/devices.cpp
  devices/early_start.cpp
  devices/fault_handlers.cpp
  devices/heap_client.cpp
  images/images.cpp
  images/kernel_loader.cpp
  images/loaded_library.cpp
  tasks/dependences.cpp
  tasks/descendants.cpp
  tasks/hand_over.cpp
  tasks/polled_task.cpp
  tasks/known_libomp.cpp
  tasks/target_task.cpp
  unified/heap/requirement.cpp)
target_link_libraries(ferry PRIVATE ferry_observers ferry_core ${FERRY_LIBOMP})
# nodelete: Ferry's threads and thread-exit hooks outlive the last library that uses it.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(ferry PRIVATE LINKER:--version-script=${exports} LINKER:-z,defs LINKER:-z,nodelete
  LINKER:-Bsymbolic-functions)
set_target_properties(ferry PROPERTIES OUTPUT_NAME omptarget SOVERSION 19.1 LINK_DEPENDS ${exports}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib BUILD_WITH_INSTALL_RPATH ON)
# A program that was linked with LLVM 22's library asks for it by this name. The loader knows a file that it has
# loaded already, so a process that uses both names has one Ferry.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
file(CREATE_LINK libomptarget.so.19.1 ${PROJECT_BINARY_DIR}/lib/libomptarget.so.22.1 SYMBOLIC)
