# Finds the offload compiler, the host OpenMP library and, if there is one, the CUDA toolkit.

# FERRY_CLANGS has one clang for each major version, and FERRY_CLANG, the wrappers' default, is its first.
set(supported_majors 19 22)
list(TRANSFORM supported_majors PREPEND clang- OUTPUT_VARIABLE clang_names)
find_program(FERRY_CLANG NAMES ${clang_names} REQUIRED DOC "The clang that compiles offload programs by default")
set(FERRY_MORE_CLANGS "" CACHE STRING "Paths of other clangs to build the device runtime for")

function(ferry_llvm_major result compiler)
  execute_process(COMMAND ${compiler} -dumpversion OUTPUT_VARIABLE version COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "^[0-9]+" major "${version}")
  set(${result} ${major} PARENT_SCOPE)
endfunction()

set(candidates ${FERRY_CLANG} ${FERRY_MORE_CLANGS})
foreach(name IN LISTS clang_names)
  find_program(found_${name} ${name} NO_CACHE)
  if(found_${name})
    list(APPEND candidates ${found_${name}})
  endif()
endforeach()
set(FERRY_CLANGS "")
set(FERRY_CLANG_MAJORS "")
foreach(clang IN LISTS candidates)
  ferry_llvm_major(major ${clang})
  if(NOT major IN_LIST FERRY_CLANG_MAJORS)
    list(APPEND FERRY_CLANGS ${clang})
    list(APPEND FERRY_CLANG_MAJORS ${major})
  endif()
endforeach()
list(GET FERRY_CLANG_MAJORS 0 FERRY_DEFAULT_MAJOR)
message(STATUS "Ferry: compilers ${FERRY_CLANGS}")

find_program(FERRY_FLANG NAMES flang-22 DOC "The flang that compiles offload programs")

file(REAL_PATH ${FERRY_CLANG} clang_file)
cmake_path(GET clang_file PARENT_PATH FERRY_LLVM_BIN)
cmake_path(GET FERRY_LLVM_BIN PARENT_PATH FERRY_LLVM_ROOT)

# Debian lets only one libomp-dev be installed. Whichever it is serves every compiler.
file(GLOB llvm_libraries /usr/lib/llvm-*/lib)
file(GLOB llvm_headers ${FERRY_LLVM_ROOT}/lib/clang/*/include /usr/lib/llvm-*/lib/clang/*/include)
find_library(FERRY_LIBOMP NAMES libomp.so.5 libomp.so HINTS ${FERRY_LLVM_ROOT}/lib PATHS ${llvm_libraries} REQUIRED)
find_path(FERRY_OMP_INCLUDE omp-tools.h HINTS ${llvm_headers} REQUIRED)

# The host OpenMP library, for the compilers whose own libomp-dev package is not the one that is installed.
set(libomp ${PROJECT_BINARY_DIR}/lib/ferry/libomp)
file(MAKE_DIRECTORY ${libomp})
file(CREATE_LINK ${FERRY_LIBOMP} ${libomp}/libomp.so SYMBOLIC)
foreach(header omp.h ompx.h omp-tools.h ompt.h)
  file(CREATE_LINK ${FERRY_OMP_INCLUDE}/${header} ${libomp}/${header} SYMBOLIC)
endforeach()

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

# The architectures that both the toolkit's assembler and a compiler have: FERRY_GPU_ARCHS_<major> for each, and
# FERRY_GPU_ARCHS for the default.
if(FERRY_HAVE_CUDA)
  execute_process(COMMAND ${FERRY_CUDA_ROOT}/bin/ptxas --help OUTPUT_VARIABLE ptxas_help COMMAND_ERROR_IS_FATAL ANY)
  # Allowed values are quoted; the prose around them also names architectures that are gone.
  string(REGEX MATCHALL "'sm_[0-9]+'" ptxas_archs "${ptxas_help}")
  string(REPLACE "'" "" ptxas_archs "${ptxas_archs}")
  list(REMOVE_DUPLICATES ptxas_archs)
  list(SORT ptxas_archs COMPARE NATURAL)
  foreach(clang major IN ZIP_LISTS FERRY_CLANGS FERRY_CLANG_MAJORS)
    execute_process(COMMAND ${clang} --target=nvptx64-nvidia-cuda -nogpulib --print-supported-cpus
      OUTPUT_QUIET ERROR_VARIABLE compiler_archs)
    set(FERRY_GPU_ARCHS_${major} "")
    foreach(arch IN LISTS ptxas_archs)
      # The GPU-side runtime needs sm_70.
      if(compiler_archs MATCHES "${arch}\n" AND NOT arch MATCHES "^sm_[2-6].$")
        list(APPEND FERRY_GPU_ARCHS_${major} ${arch})
      endif()
    endforeach()
  endforeach()
  set(FERRY_GPU_ARCHS ${FERRY_GPU_ARCHS_${FERRY_DEFAULT_MAJOR}})
  if(NOT FERRY_GPU_ARCHS)
    message(FATAL_ERROR "${FERRY_CLANG} and the toolkit at ${FERRY_CUDA_ROOT} have no GPU in common; pass -DFERRY_CUDA=OFF")
  endif()
  message(STATUS "Ferry: CUDA toolkit at ${FERRY_CUDA_ROOT}")
else()
  message(STATUS "Ferry: no CUDA toolkit, building for the CPU device alone")
endif()
