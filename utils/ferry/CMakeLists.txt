find_package(CLI11 REQUIRED)

add_executable(ferry_command main.cpp info.cpp programs.cpp run.cpp settings_table.cpp)
set_target_properties(ferry_command PROPERTIES OUTPUT_NAME ferry)
target_compile_definitions(ferry_command PRIVATE FERRY_VERSION="${PROJECT_VERSION}")
target_link_libraries(ferry_command PRIVATE ferry_plugin ferry_support CLI11::CLI11)
# Parsing a command line needs no speed, and optimising CLI11 would be the longest step of the build.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
