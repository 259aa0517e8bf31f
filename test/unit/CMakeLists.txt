find_package(GTest CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)

# The images are embedded and the test libraries static, so that the executable can be copied to a GPU machine.
set(kernels ${CMAKE_CURRENT_SOURCE_DIR}/test_kernels.gpu.cpp)
set(stem ${CMAKE_CURRENT_BINARY_DIR}/test_kernels)
add_custom_command(OUTPUT ${stem}.so
  COMMAND ${FERRY_CLANG} -x c++ -O2 -shared -fPIC -nostdlib ${kernels} -o ${stem}.so
  DEPENDS ${kernels} VERBATIM)
set(images ${stem}.so)
if(FERRY_HAVE_CUDA)
  add_custom_command(OUTPUT ${stem}.ptx
    COMMAND ${FERRY_CLANG} -x c++ --target=nvptx64-nvidia-cuda -march=sm_60 -O2 -S -Wno-unknown-cuda-version
      --cuda-path=${FERRY_CUDA_ROOT} --cuda-feature=+ptx63 ${kernels} -o ${stem}.ptx
    DEPENDS ${kernels} VERBATIM)
  # Ferry's ptxas attaches the PTX for the simulator. The sanitizers cannot follow its fibers, and go without.
  set(ptxas $<TARGET_FILE:ferry_ptxas>)
  if(FERRY_SANITIZE)
    set(ptxas ${FERRY_CUDA_ROOT}/bin/ptxas)
  endif()
  set(architectures ${FERRY_PTXAS_ARCHS})
  list(FILTER architectures EXCLUDE REGEX "^sm_[2-6].$")
  foreach(arch IN LISTS architectures)
    add_custom_command(OUTPUT ${stem}.${arch}.cubin
      COMMAND ${ptxas} -arch=${arch} ${stem}.ptx -o ${stem}.${arch}.cubin
      DEPENDS ${stem}.ptx ${ptxas} VERBATIM)
    list(APPEND images ${stem}.${arch}.cubin)
  endforeach()
endif()
list(JOIN images "\", \"" image_files)
configure_file(test_images.S.in test_images.S @ONLY)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/test_images.S PROPERTIES OBJECT_DEPENDS "${images}")

file(GLOB unit_tests CONFIGURE_DEPENDS *_test.cpp)
if(NOT FERRY_HAVE_CUDA)
  list(FILTER unit_tests EXCLUDE REGEX "/(cuda|simulator)_[^/]*$")
endif()

add_executable(ferry_unit_tests ${unit_tests} fixtures.cpp ${CMAKE_CURRENT_BINARY_DIR}/test_images.S)
target_link_libraries(ferry_unit_tests PRIVATE ferry_core ferry_ptx GTest::gtest_main rapidcheck)
# Optimising the test bodies would triple their build time.
target_compile_options(ferry_unit_tests PRIVATE -O0)
if(FERRY_SANITIZE)
  set(tools ${FERRY_PLAIN_BUILD}/bin)
else()
  set(tools ${PROJECT_BINARY_DIR}/bin)
  add_dependencies(ferry_unit_tests ferry_command)
endif()
target_compile_definitions(ferry_unit_tests PRIVATE FERRY_LIBRARIES="${PROJECT_BINARY_DIR}/lib" FERRY_TOOLS="${tools}")
if(TARGET ferry_translator)
  add_dependencies(ferry_unit_tests ferry_translator)
endif()
set_target_properties(ferry_unit_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# Abseil's B-trees leave the nodes that they give back to a memory pool poisoned.
set(asan_options allow_user_poisoning=0)

# A process has only one libcuda.so.1, so the cases for the stand-in get a run of their own.
add_test(NAME unit COMMAND ferry_unit_tests --gtest_brief=1 --gtest_filter=-*StandIn*)
set_tests_properties(unit PROPERTIES LABELS "unit;quick" TIMEOUT 300
  ENVIRONMENT "ASAN_OPTIONS=${asan_options};FERRY_SIM_CACHE=${CMAKE_CURRENT_BINARY_DIR}/translations")
if(TARGET fake_cuda)
  target_include_directories(ferry_unit_tests SYSTEM PRIVATE ${FERRY_CUDA_INCLUDE})
  add_dependencies(ferry_unit_tests fake_cuda)
  add_test(NAME unit.stand_in COMMAND ferry_unit_tests --gtest_brief=1 --gtest_filter=*StandIn*)
  set_tests_properties(unit.stand_in PROPERTIES LABELS "unit;quick" TIMEOUT 300 FAIL_REGULAR_EXPRESSION SKIPPED
    # A driver that a test has shut down keeps its objects. The tests count those themselves.
    ENVIRONMENT ASAN_OPTIONS=${asan_options}:detect_leaks=0
    ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:fake_cuda>)
endif()
