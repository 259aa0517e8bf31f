find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(ferry_command main.cpp binary_report.cpp doctor.cpp info.cpp profile_reader.cpp mapped_file.cpp report.cpp run.cpp
  serve.cpp settings_table.cpp)
set_target_properties(ferry_command PROPERTIES OUTPUT_NAME ferry)
target_compile_definitions(ferry_command PRIVATE FERRY_VERSION="${PROJECT_VERSION}")
target_link_libraries(ferry_command PRIVATE ferry_server ferry_profile CLI11::CLI11 nlohmann_json::nlohmann_json)
# Parsing a command line needs no speed, and optimising CLI11 would be the longest step of the build.
set_source_files_properties(main.cpp profile_reader.cpp PROPERTIES COMPILE_OPTIONS -O0)
