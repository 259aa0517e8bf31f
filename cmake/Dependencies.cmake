# Finds the libraries that Ferry is built with, also under CMAKE_PREFIX_PATH.

# utils/quickstart knows this message by its first two words.
function(ferry_missing what found debian_packages)
  message(FATAL_ERROR "Ferry needs ${what}, and found ${found}.\n"
    "Add its folder to CMAKE_PREFIX_PATH, install it (on Debian: ${debian_packages}), or run utils/quickstart, "
    "which can get it from conda-forge without root.")
endfunction()

# Several of these packages call each version incompatible with all others, so the comparison is made here.
macro(ferry_require package least debian_packages)
  find_package(${package} CONFIG QUIET)
  if(NOT ${package}_FOUND)
    ferry_missing("${package} ${least} or later" "none" "${debian_packages}")
  elseif(${package}_VERSION AND ${package}_VERSION VERSION_LESS ${least})
    set(found "version ${${package}_VERSION} in ${${package}_DIR}")
    unset(${package}_DIR CACHE)
    ferry_missing("${package} ${least} or later" "${found}" "${debian_packages}")
  endif()
endmacro()

if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  message(FATAL_ERROR "Ferry runs on Linux on x86-64 or AArch64, and this is ${CMAKE_SYSTEM_NAME} on ${CMAKE_SYSTEM_PROCESSOR}")
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
  ferry_missing("GCC 12 or later, named by CXX" "version ${CMAKE_CXX_COMPILER_VERSION} in ${CMAKE_CXX_COMPILER}" g++-12)
endif()

find_package(Threads REQUIRED)
ferry_require(absl 20220623 libabsl-dev)
ferry_require(CLI11 2.1 libcli11-dev)
ferry_require(FlatBuffers 2.0 "libflatbuffers-dev flatbuffers-compiler")
ferry_require(fmt 9 libfmt-dev)
ferry_require(mimalloc 2.0 libmimalloc-dev)
ferry_require(nlohmann_json 3.10 nlohmann-json3-dev)
find_program(FERRY_FLATC flatc HINTS ${FlatBuffers_DIR}/../../../bin DOC "The schema compiler of FlatBuffers")
if(NOT FERRY_FLATC)
  ferry_missing("flatc, of FlatBuffers ${FlatBuffers_VERSION}" none flatbuffers-compiler)
endif()
