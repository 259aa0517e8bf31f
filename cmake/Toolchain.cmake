# Finds the offload compiler, the host OpenMP library and, if there is one, the CUDA toolkit.

find_program(FERRY_CLANG NAMES clang-19 REQUIRED DOC "The clang that compiles offload programs")
file(REAL_PATH ${FERRY_CLANG} clang_file)
cmake_path(GET clang_file PARENT_PATH FERRY_LLVM_BIN)
cmake_path(GET FERRY_LLVM_BIN PARENT_PATH FERRY_LLVM_ROOT)

find_library(FERRY_LIBOMP NAMES libomp.so.5 HINTS ${FERRY_LLVM_ROOT}/lib REQUIRED)

# Clang needs all of these in one tree, which rules out toolkits that are spread over /usr.
set(toolkit_parts bin/ptxas bin/nvlink include/cuda.h nvvm/libdevice/libdevice.10.bc)
function(check_cuda_toolkit result root)
  foreach(part IN LISTS toolkit_parts)
    if(NOT EXISTS ${root}/${part})
      set(${result} FALSE PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

option(FERRY_CUDA "Build the CUDA driver when a toolkit is found" ON)
set(FERRY_HAVE_CUDA OFF)
if(FERRY_CUDA)
  cmake_path(CONVERT "$ENV{PATH}" TO_CMAKE_PATH_LIST roots_on_path)
  list(TRANSFORM roots_on_path REPLACE "/bin/?$" "")
  find_path(FERRY_CUDA_ROOT NAMES bin/ptxas VALIDATOR check_cuda_toolkit
    HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS ${roots_on_path} /usr/local/cuda /opt/cuda ${PROJECT_SOURCE_DIR}/.deps/cuda
    NO_DEFAULT_PATH DOC "The CUDA toolkit")
  if(FERRY_CUDA_ROOT)
    set(FERRY_HAVE_CUDA ON)
    check_cuda_toolkit(FERRY_HAVE_CUDA ${FERRY_CUDA_ROOT})
    if(NOT FERRY_HAVE_CUDA)
      list(JOIN toolkit_parts ", " part_names)
      message(FATAL_ERROR "FERRY_CUDA_ROOT is ${FERRY_CUDA_ROOT}, which lacks one of ${part_names}. "
        "Name another toolkit, or pass -UFERRY_CUDA_ROOT to search again.")
    endif()
    set(FERRY_CUDA_INCLUDE ${FERRY_CUDA_ROOT}/include)
  endif()
endif()

# The GPU-side runtime, and the architectures that both it and the toolkit's assembler have.
set(FERRY_DEVICE_RUNTIME_DIR ${FERRY_LLVM_ROOT}/lib)
set(FERRY_GPU_ARCHS "")
if(FERRY_HAVE_CUDA)
  execute_process(COMMAND ${FERRY_CUDA_ROOT}/bin/ptxas --help OUTPUT_VARIABLE ptxas_help COMMAND_ERROR_IS_FATAL ANY)
  # Allowed values are quoted; the prose around them also names architectures that are gone.
  string(REGEX MATCHALL "'sm_[0-9]+'" ptxas_archs "${ptxas_help}")
  string(REPLACE "'" "" ptxas_archs "${ptxas_archs}")
  list(REMOVE_DUPLICATES ptxas_archs)
  list(SORT ptxas_archs COMPARE NATURAL)
  foreach(arch IN LISTS ptxas_archs)
    if(EXISTS ${FERRY_DEVICE_RUNTIME_DIR}/libomptarget-nvptx-${arch}.bc)
      list(APPEND FERRY_GPU_ARCHS ${arch})
    endif()
  endforeach()
  if(NOT FERRY_GPU_ARCHS)
    message(FATAL_ERROR "${FERRY_DEVICE_RUNTIME_DIR} has no GPU bitcode: install libomp-19-dev, or pass -DFERRY_CUDA=OFF")
  endif()
  message(STATUS "Ferry: CUDA toolkit at ${FERRY_CUDA_ROOT}")
else()
  message(STATUS "Ferry: no CUDA toolkit, building for the CPU device alone")
endif()
