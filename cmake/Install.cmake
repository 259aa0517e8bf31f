# Everything goes under lib/ferry, in the layout of the build tree, so that the loader never takes this
# libomptarget for the system's. Only links and package files lie outside it, and all are relative.
set(home lib/ferry)
set(built ${PROJECT_BINARY_DIR})

install(TARGETS ferry ferry_heap LIBRARY DESTINATION ${home}/lib)
install(TARGETS ferry_command ferry_cc ferry_cxx ferry_fortran RUNTIME DESTINATION ${home}/bin)
install(FILES ${built}/lib/libomptarget.so.22.1 DESTINATION ${home}/lib)
install(DIRECTORY ${built}/lib/ferry DESTINATION ${home}/lib USE_SOURCE_PERMISSIONS PATTERN *.d EXCLUDE)
install(DIRECTORY ${built}/include/ferry DESTINATION ${home}/include)
install(FILES ${built}/include/ferry.mod DESTINATION ${home}/include OPTIONAL)

file(MAKE_DIRECTORY ${built}/links)
foreach(command ferry ferry-cc ferry-c++ ferry-fortran)
  file(CREATE_LINK ../${home}/bin/${command} ${built}/links/${command} SYMBOLIC)
  install(FILES ${built}/links/${command} DESTINATION bin)
endforeach()

install(FILES ${built}/bin/clang.cfg ${built}/bin/clang++.cfg DESTINATION ${home}/bin)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(${built}/FerryConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/FerryConfig.cmake ${built}/FerryConfigVersion.cmake DESTINATION lib/cmake/Ferry)

# pkg-config reorders and merges flags, so they stand in a configuration file of clang's.
set(pkgconfig_gpu_flags "")
if(FERRY_HAVE_CUDA)
  set(pkgconfig_gpu_flags "-Xopenmp-target=nvptx64-nvidia-cuda --offload-arch=\${arch} -Xarch_device -gline-directives-only")
endif()
configure_file(cmake/ferry.pc.in ferry.pc @ONLY)
install(FILES ${built}/ferry.pc DESTINATION lib/pkgconfig)
foreach(clang major IN ZIP_LISTS FERRY_CLANGS FERRY_CLANG_MAJORS)
  set(file ${built}/lib/ferry/clang-${major}.cfg)
  add_custom_command(OUTPUT ${file}
    COMMAND ${CMAKE_COMMAND} -E env --unset=FERRY_CPU_IMAGE --unset=FERRY_ARCH FERRY_CLANG=${clang}
      ${built}/bin/ferry-cc --print-clang-config > ${file}
    DEPENDS ferry ferry_cc ferry_wrappers ${built}/lib/ferry/compilers.json VERBATIM)
  add_custom_target(ferry_clang_${major}_config ALL DEPENDS ${file})
endforeach()

install(FILES LICENSE README.md DESTINATION share/doc/ferry)
install(DIRECTORY docs examples DESTINATION share/doc/ferry)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME ferry)
set(CPACK_PACKAGE_CONTACT "The Ferry project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenMP offload runtime for NVIDIA GPUs")
set(CPACK_PACKAGE_DESCRIPTION "A replacement for LLVM's libomptarget, with compiler wrappers, a profiler and a checker.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
# dpkg finds the libraries. The default compiler is needed, and the others are recommended.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(major ${FERRY_DEFAULT_MAJOR})
set(CPACK_DEBIAN_PACKAGE_DEPENDS "binutils, clang-${major}, clang-tools-${major}, libomp-19-dev | libomp-22-dev")
set(recommended "")
foreach(other IN LISTS FERRY_CLANG_MAJORS)
  if(NOT other EQUAL major)
    list(APPEND recommended clang-${other} clang-tools-${other})
  endif()
endforeach()
if(FERRY_FLANG)
  list(APPEND recommended flang-22)
endif()
list(JOIN recommended ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)
include(CPack)
