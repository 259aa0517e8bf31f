set(headers ${PROJECT_BINARY_DIR}/include)
foreach(file ferry.h ferry.f90)
  configure_file(ferry/${file} ${headers}/ferry/${file} COPYONLY)
endforeach()
configure_file(overlay/omp.h ${PROJECT_BINARY_DIR}/lib/ferry/overlay/omp.h COPYONLY)

if(FERRY_FLANG)
  add_custom_command(OUTPUT ${headers}/ferry.mod
    COMMAND ${FERRY_FLANG} -fsyntax-only -J ${headers} ${headers}/ferry/ferry.f90
    COMMAND ${CMAKE_COMMAND} -E touch ${headers}/ferry.mod
    DEPENDS ${headers}/ferry/ferry.f90 VERBATIM)
  add_custom_target(ferry_fortran_module ALL DEPENDS ${headers}/ferry.mod)
endif()
