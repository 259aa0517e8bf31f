# Defines Ferry::offload. A C or C++ target that links it is built for offload, as Ferry's wrappers would build it.
# The project's compiler must be a clang that Ferry supports. FERRY_ARCH names the GPUs, as a list; by default they
# are this machine's.
if(TARGET Ferry::offload)
  return()
endif()

function(_ferry_find)
  get_filename_component(home "${CMAKE_CURRENT_LIST_DIR}/../../ferry" REALPATH)
  set(compiler "")
  foreach(language C CXX)
    if(NOT CMAKE_${language}_COMPILER_LOADED)
      continue()
    elseif(CMAKE_${language}_COMPILER_ID STREQUAL "Clang")
      set(compiler "${CMAKE_${language}_COMPILER}")
      list(APPEND languages ${language})
    endif()
  endforeach()
  if(NOT compiler)
    set(_ferry_failure "Ferry needs clang 22 or 19. Configure a new build folder with CC and CXX set to it." PARENT_SCOPE)
    return()
  endif()

  set(flags "")
  set(after_user_flags "")
  if(NOT compiler MATCHES "/ferry-(cc|c\\+\\+)$")
    set(ask "${CMAKE_COMMAND}" -E env "FERRY_CLANG=${compiler}" "${home}/bin/ferry-cc")
    foreach(arch IN LISTS FERRY_ARCH)
      list(APPEND ask "--offload-arch=${arch}")
    endforeach()
    execute_process(COMMAND ${ask} --print-clang-config=whole OUTPUT_VARIABLE text ERROR_VARIABLE errors RESULT_VARIABLE status)
    if(NOT status EQUAL 0)
      set(_ferry_failure "${errors}" PARENT_SCOPE)
      return()
    endif()
    # A name that follows the contents makes a change rebuild the targets.
    string(MD5 digest "${text}")
    set(flags "--config=${CMAKE_BINARY_DIR}/CMakeFiles/ferry-${digest}.cfg")
    file(WRITE "${CMAKE_BINARY_DIR}/CMakeFiles/ferry-${digest}.cfg" "${text}")
    if(text MATCHES "nvptx64")
      # ptxas rejects the full debug data that the project's -g asks for.
      set(after_user_flags "SHELL:-Xopenmp-target=nvptx64-nvidia-cuda -gline-directives-only")
    endif()
  endif()

  # It takes effect only in a program that requires unified shared memory.
  set(heap "${home}/lib/ferry/heap.ld")
  list(JOIN languages "," languages)
  add_library(Ferry::offload INTERFACE IMPORTED)
  set_target_properties(Ferry::offload PROPERTIES
    INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:${languages}>:${flags};${after_user_flags}>"
    INTERFACE_LINK_OPTIONS "${flags}"
    INTERFACE_INCLUDE_DIRECTORIES "${home}/include"
    INTERFACE_LINK_LIBRARIES "m;atomic;$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${heap}>")
endfunction()

set(_ferry_failure "")
_ferry_find()
if(_ferry_failure)
  set(Ferry_FOUND FALSE)
  set(Ferry_NOT_FOUND_MESSAGE "${_ferry_failure}")
endif()
