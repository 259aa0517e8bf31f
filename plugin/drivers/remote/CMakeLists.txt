set(schema ${CMAKE_CURRENT_SOURCE_DIR}/messages.fbs)
add_custom_command(OUTPUT messages_generated.h COMMAND ${FERRY_FLATC} --cpp --scoped-enums ${schema} DEPENDS ${schema} VERBATIM)
add_custom_target(ferry_schema DEPENDS messages_generated.h)
add_library(ferry_messages INTERFACE)
target_include_directories(ferry_messages SYSTEM INTERFACE ${CMAKE_CURRENT_BINARY_DIR}
  $<TARGET_PROPERTY:flatbuffers::flatbuffers,INTERFACE_INCLUDE_DIRECTORIES>)
add_dependencies(ferry_messages ferry_schema)

target_sources(ferry_plugin PRIVATE addresses.cpp channel.cpp connection.cpp remote_driver.cpp remote_stream.cpp
  transport.cpp watchdog.cpp)
target_link_libraries(ferry_plugin PRIVATE ferry_messages)

add_library(ferry_server STATIC EXCLUDE_FROM_ALL server/captured_output.cpp server/client_objects.cpp
  server/served_device.cpp server/server.cpp server/stream_requests.cpp)
target_link_libraries(ferry_server PUBLIC ferry_plugin ferry_messages)
