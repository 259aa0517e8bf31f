set(wrapper_cuda_root "")
if(FERRY_HAVE_CUDA)
  set(wrapper_cuda_root ${FERRY_CUDA_ROOT})
endif()
list(JOIN FERRY_GPU_ARCHS "," wrapper_archs)

function(ferry_wrapper name driver_mode)
  configure_file(compiler.sh.in ${PROJECT_BINARY_DIR}/bin/${name} @ONLY
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
endfunction()

ferry_wrapper(ferry-cc gcc)
ferry_wrapper(ferry-c++ g++)
