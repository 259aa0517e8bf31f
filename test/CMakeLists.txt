add_subdirectory(fake_cuda)
add_subdirectory(unit)
add_subdirectory(lit)
add_subdirectory(tools)
