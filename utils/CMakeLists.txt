add_subdirectory(ferry)
