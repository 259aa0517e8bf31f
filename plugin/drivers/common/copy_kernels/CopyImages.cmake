# Compiles the copy kernels to PTX and to a cubin for each GPU generation that the toolkit knows, and
# embeds them in `target`.
function(ferry_embed_copy_kernels target)
  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/copy_kernels)
  add_custom_command(OUTPUT ${stem}.ptx
    COMMAND ${FERRY_CLANG} -x c++ -std=c++20 --target=nvptx64-nvidia-cuda -march=sm_60 -O2 -fno-unroll-loops -S
      -Wall -Wextra -Werror -Wno-unknown-cuda-version --cuda-path=${FERRY_CUDA_ROOT} --cuda-feature=+ptx63
      -I${PROJECT_SOURCE_DIR} -MD -MF ${stem}.d ${here}/copy_kernels.gpu.cpp -o ${stem}.ptx
    DEPENDS ${here}/copy_kernels.gpu.cpp DEPFILE ${stem}.d VERBATIM)

  set(images "")
  foreach(arch sm_60 sm_70 sm_75 sm_80 sm_90 sm_100 sm_120)
    if(arch IN_LIST FERRY_PTXAS_ARCHS)
      add_custom_command(OUTPUT ${stem}.${arch}.cubin
        COMMAND ${FERRY_CUDA_ROOT}/bin/ptxas -arch=${arch} ${stem}.ptx -o ${stem}.${arch}.cubin
        DEPENDS ${stem}.ptx VERBATIM)
      list(APPEND images ${stem}.${arch}.cubin)
    endif()
  endforeach()
  list(APPEND images ${stem}.ptx)

  list(TRANSFORM images REPLACE "(.+)" "  embed \"\\1\"" OUTPUT_VARIABLE embedded_images)
  list(JOIN embedded_images "\n" embedded_images)
  configure_file(${here}/copy_images.S.in copy_images.S @ONLY)
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/copy_images.S PROPERTIES OBJECT_DEPENDS "${images}")
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/copy_images.S)
endfunction()
