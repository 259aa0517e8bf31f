# All that a program needs in order to be built, apart from the two runtimes.
add_custom_target(ferry_wrappers)
add_subdirectory(driver)
add_subdirectory(front_end)
configure_file(include/complex_cmath.h ${PROJECT_BINARY_DIR}/lib/ferry/include/complex_cmath.h COPYONLY)
if(FERRY_HAVE_CUDA)
  add_subdirectory(passes)
endif()
