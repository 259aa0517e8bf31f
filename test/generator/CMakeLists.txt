find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

add_test(NAME generator.shrinking COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_generator.py)
# Each compiler gets kernels of its own.
foreach(clang major IN ZIP_LISTS FERRY_CLANGS FERRY_CLANG_MAJORS)
  add_test(NAME generator.clang-${major} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/generate check
    --cc $<TARGET_FILE:ferry_cc> --first ${major}000 --count 60 --seconds 60)
  add_test(NAME generator.nests.clang-${major} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/generate check
    --family nests --cc $<TARGET_FILE:ferry_cc> --first ${major}000 --count 25 --jobs 1 --seconds 60)
  add_test(NAME generator.objects.clang-${major} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/generate check
    --family objects --cxx $<TARGET_FILE_DIR:ferry_cc>/ferry-c++ --first ${major}000 --count 25 --jobs 1 --seconds 60)
  set_tests_properties(generator.clang-${major} generator.nests.clang-${major} generator.objects.clang-${major}
    PROPERTIES TIMEOUT 1200 LABELS generator ENVIRONMENT "FERRY_CLANG=${clang};FERRY_SIM_CACHE=off")
endforeach()

find_program(FERRY_GFORTRAN gfortran)
if(FERRY_FLANG AND FERRY_HAVE_CUDA AND FERRY_GFORTRAN)
  add_test(NAME generator.fortran COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/generate check
    --language fortran --fc $<TARGET_FILE:ferry_fortran> --first 100 --count 20 --jobs 1 --seconds 60)
  add_test(NAME generator.nests.fortran COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/generate check
    --family nests --language fortran --fc $<TARGET_FILE:ferry_fortran> --first 200 --count 20 --jobs 1 --seconds 60)
  set_tests_properties(generator.fortran generator.nests.fortran PROPERTIES TIMEOUT 1200 LABELS generator
    ENVIRONMENT FERRY_SIM_CACHE=off)
endif()
