# All that a program needs in order to be built, apart from the two runtimes.
add_custom_target(ferry_wrappers)
add_subdirectory(driver)
if(FERRY_HAVE_CUDA)
  add_subdirectory(passes)
endif()
