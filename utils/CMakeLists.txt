add_subdirectory(wrappers)
