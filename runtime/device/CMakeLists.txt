# Bitcode is read only by the compiler that wrote it and later ones, and each has its own data layout, so the
# GPU-side runtime is built once for each clang, into lib/ferry/<major>/:
#   device.bc   to link into every translation unit, without LTO
#   an archive  to link once, with LTO; it has the name under which that clang asks for LLVM's
#   fortran.bc  maths for flang
# It is the same for every GPU from sm_70 on.
set(parts allocators c_library callback_loops dynamic_loops extensions kernel locks parallel reductions routines
  shared_stack static_loops synchronization tasks variables)
set(target_flags --target=nvptx64-nvidia-cuda -march=sm_70 --cuda-feature=+ptx63 --cuda-path=${FERRY_CUDA_ROOT}
  -Wno-unknown-cuda-version -nogpulib)
set(compile_flags -std=c++20 -O2 -fno-unroll-loops -fno-builtin -fno-exceptions -fno-rtti -fvisibility=hidden
  -Wall -Wextra -Werror -I${PROJECT_SOURCE_DIR} -c -emit-llvm)

function(compile_part clang part output)
  add_custom_command(OUTPUT ${output}
    COMMAND ${clang} -x c++ ${target_flags} ${compile_flags} ${ARGN} -MD -MF ${output}.d
      ${CMAKE_CURRENT_SOURCE_DIR}/${part}.gpu.cpp -o ${output}
    DEPENDS ${part}.gpu.cpp DEPFILE ${output}.d VERBATIM)
endfunction()

# Joins the parts while compiling the one that must not be optimised yet.
function(link_parts clang output)
  set(links "")
  foreach(part IN LISTS ARGN)
    list(APPEND links -Xclang -mlink-bitcode-file -Xclang ${part})
  endforeach()
  compile_part(${clang} default_chunk ${output} -Xclang -disable-llvm-passes ${links})
  add_custom_command(OUTPUT ${output} APPEND DEPENDS ${ARGN})
endfunction()

# Clang 19's linker takes device code only from inside host objects.
function(archive_runtime clang major bitcode archive)
  set(member ${bitcode})
  if(major LESS 20)
    set(member ${bitcode}.o)
    execute_process(COMMAND ${clang} -print-prog-name=clang-offload-packager OUTPUT_VARIABLE packager
      OUTPUT_STRIP_TRAILING_WHITESPACE)
    add_custom_command(OUTPUT ${member}
      COMMAND ${packager} --image=file=${bitcode},triple=nvptx64-nvidia-cuda,arch=generic,kind=openmp -o ${bitcode}.image
      COMMAND ${clang} -c -x c /dev/null -Xclang -fembed-offload-object=${bitcode}.image -o ${member}
      DEPENDS ${bitcode} VERBATIM)
  endif()
  add_custom_command(OUTPUT ${archive} COMMAND ${CMAKE_AR} rc$<IF:$<VERSION_LESS:${major},20>,s,S> ${archive} ${member} DEPENDS ${member} VERBATIM)
endfunction()

set(libraries "")
foreach(clang major IN ZIP_LISTS FERRY_CLANGS FERRY_CLANG_MAJORS)
  set(objects ${CMAKE_CURRENT_BINARY_DIR}/${major})
  set(folder ${PROJECT_BINARY_DIR}/lib/ferry/${major})
  file(MAKE_DIRECTORY ${objects} ${folder})

  set(bitcode "")
  foreach(part IN LISTS parts)
    compile_part(${clang} ${part} ${objects}/${part}.bc)
    list(APPEND bitcode ${objects}/${part}.bc)
  endforeach()
  compile_part(${clang} registers ${objects}/registers.bc -fno-convergent-functions)
  list(APPEND bitcode ${objects}/registers.bc)
  link_parts(${clang} ${folder}/device.bc ${bitcode})

  compile_part(${clang} variables ${objects}/variables-lto.bc -DFERRY_FOR_LTO)
  list(TRANSFORM bitcode REPLACE "/variables.bc$" "/variables-lto.bc")
  link_parts(${clang} ${objects}/device-lto.bc ${bitcode})
  set(archive ${folder}/libompdevice.a)
  if(major LESS 20)
    set(archive ${folder}/libomptarget.devicertl.a)
  else()
    compile_part(${clang} fortran ${folder}/fortran.bc)
    list(APPEND libraries ${folder}/fortran.bc)
  endif()
  archive_runtime(${clang} ${major} ${objects}/device-lto.bc ${archive})
  list(APPEND libraries ${folder}/device.bc ${archive})
endforeach()
add_custom_target(ferry_device_runtime ALL DEPENDS ${libraries})
