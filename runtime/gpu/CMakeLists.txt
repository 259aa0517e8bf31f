# Bitcode is read only by the compiler that wrote it and later ones, and each has its own data layout, so the
# GPU-side runtime is built once for each clang, into lib/ferry/<major>/:
#   runtime.bc  which the passes link into a program, or without LTO into every translation unit
#   device.bc and an archive  the placeholder, under the names that clang is given or asks for
# It is the same for every GPU from sm_70 on.
set(parts allocators block_pool doacross dynamic_loops extensions heap_variables kernel lanes locks messages parallel
  reductions reductions_in_place routines static_loops synchronization tasks vtables
  library/characters library/complex library/cxx library/heap library/maths library/strings
  fortran/assignment fortran/derived_values fortran/dynamic_types fortran/output
  fortran/scalars fortran/searches fortran/temporary_stacks fortran/transformations)
set(target_flags --target=nvptx64-nvidia-cuda -march=sm_70 --cuda-feature=+ptx63 --cuda-path=${FERRY_CUDA_ROOT}
  -Wno-unknown-cuda-version -nogpulib)
# compiler/passes/workarounds/disabled_llvm_passes.cpp says what is wrong with the speculation.
set(compile_flags -std=c++20 -O2 -fno-unroll-loops -fno-builtin -fno-exceptions -fno-rtti -fvisibility=hidden
  -mllvm -spec-exec-max-speculation-cost=0
  -Wall -Wextra -Werror -I${PROJECT_SOURCE_DIR} -c -emit-llvm)

function(compile_part clang part output)
  add_custom_command(OUTPUT ${output}
    COMMAND ${clang} -x c++ ${target_flags} ${compile_flags} -MD -MF ${output}.d
      ${CMAKE_CURRENT_SOURCE_DIR}/${part}.gpu.cpp -o ${output}
    DEPENDS ${part}.gpu.cpp DEPFILE ${output}.d VERBATIM)
endfunction()

# Clang 19's linker takes device code only from inside host objects.
function(archive_bitcode clang major bitcode archive)
  set(member ${bitcode})
  if(major LESS 20)
    set(member ${CMAKE_CURRENT_BINARY_DIR}/${major}/placeholder.o)
    execute_process(COMMAND ${clang} -print-prog-name=clang-offload-packager OUTPUT_VARIABLE packager
      OUTPUT_STRIP_TRAILING_WHITESPACE)
    add_custom_command(OUTPUT ${member}
      COMMAND ${packager} --image=file=${bitcode},triple=nvptx64-nvidia-cuda,arch=generic,kind=openmp -o ${member}.image
      COMMAND ${clang} -c -x c /dev/null -Xclang -fembed-offload-object=${member}.image -o ${member}
      DEPENDS ${bitcode} VERBATIM)
  endif()
  add_custom_command(OUTPUT ${archive} COMMAND ${CMAKE_COMMAND} -E rm -f ${archive}
    COMMAND ${CMAKE_AR} rc$<IF:$<VERSION_LESS:${major},20>,s,S> ${archive} ${member} DEPENDS ${member} VERBATIM)
endfunction()

set(libraries "")
foreach(clang major root IN ZIP_LISTS FERRY_CLANGS FERRY_CLANG_MAJORS FERRY_LLVM_ROOTS)
  set(objects ${CMAKE_CURRENT_BINARY_DIR}/${major})
  set(folder ${PROJECT_BINARY_DIR}/lib/ferry/${major})
  file(MAKE_DIRECTORY ${objects} ${folder})

  set(bitcode "")
  foreach(part IN LISTS parts)
    # Flang's objects are linked by the version that has compiled them.
    if(part MATCHES ^fortran/ AND major LESS 22)
      continue()
    endif()
    cmake_path(GET part FILENAME name)
    compile_part(${clang} ${part} ${objects}/${name}.bc)
    list(APPEND bitcode ${objects}/${name}.bc)
  endforeach()
  add_custom_command(OUTPUT ${folder}/runtime.bc
    COMMAND ${root}/bin/llvm-link ${bitcode} -o ${objects}/own.bc
    COMMAND ${root}/bin/llvm-link --only-needed --suppress-warnings ${objects}/own.bc
      ${FERRY_CUDA_ROOT}/nvvm/libdevice/libdevice.10.bc -o ${folder}/runtime.bc
    DEPENDS ${bitcode} VERBATIM)

  compile_part(${clang} placeholder ${folder}/device.bc)
  set(archive ${folder}/libompdevice.a)
  if(major LESS 20)
    set(archive ${folder}/libomptarget.devicertl.a)
  endif()
  archive_bitcode(${clang} ${major} ${folder}/device.bc ${archive})
  list(APPEND libraries ${folder}/runtime.bc ${archive})
endforeach()
add_custom_target(ferry_device_runtime ALL DEPENDS ${libraries})
