add_executable(ferry_command main.cpp binary_report.cpp doctor.cpp info.cpp mapped_file.cpp replay.cpp report.cpp
  report_page.cpp run.cpp serve.cpp settings_table.cpp)
set_target_properties(ferry_command PROPERTIES OUTPUT_NAME ferry)
target_compile_definitions(ferry_command PRIVATE FERRY_VERSION="${PROJECT_VERSION}")
target_link_libraries(ferry_command PRIVATE ferry_server ferry_formats CLI11::CLI11)
# Parsing a command line needs no speed, and optimising CLI11 would be the longest step of the build.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
