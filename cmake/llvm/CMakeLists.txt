# Added once for each version of LLVM, with `major` and `root` set. The packages of two versions have the same target
# names, so each is loaded in a folder of its own, and gives these targets:
#   ferry_llvm_<major>_headers   for a plugin, which takes LLVM's code from the program that loads it
#   ferry_llvm_<major>_shared    libLLVM, or the archives that compile for the host if that LLVM has none
#   ferry_llvm_<major>_static    the archives that read objects and options, for programs that must start quickly
#   ferry_clang_<major>_shared   libclang-cpp, or likewise the archives of clang's driver
set(LLVM_DIR ${CMAKE_SYSROOT}${root}/lib/cmake/llvm)
set(Clang_DIR ${CMAKE_SYSROOT}${root}/lib/cmake/clang)
find_package(Clang CONFIG REQUIRED)

set(llvm ferry_llvm_${major})
add_library(${llvm}_headers INTERFACE)
target_include_directories(${llvm}_headers SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS} ${CLANG_INCLUDE_DIRS})
# LLVM is built without RTTI by default. Code that has none works with both kinds.
target_compile_options(${llvm}_headers INTERFACE -fno-rtti)

if(LLVM_LINK_LLVM_DYLIB)
  set(llvm_libraries LLVM)
  set(clang_libraries clang-cpp)
else()
  llvm_map_components_to_libnames(llvm_libraries bitwriter native passes)
  set(clang_libraries clangDriver clangFrontend)
endif()

add_library(${llvm}_shared INTERFACE)
target_link_libraries(${llvm}_shared INTERFACE ${llvm}_headers ${llvm_libraries})

# Clang's own target for its option table would bring libLLVM with it, so only its archive is taken.
if(TARGET clangOptions)
  get_target_property(option_table clangOptions LOCATION)
else()
  get_target_property(option_table clangDriver LOCATION)
endif()
add_library(${llvm}_static INTERFACE)
target_link_libraries(${llvm}_static INTERFACE ${llvm}_headers ${option_table} LLVMOption LLVMObject LLVMTargetParser)
target_link_options(${llvm}_static INTERFACE LINKER:--gc-sections LINKER:--as-needed)

add_library(ferry_clang_${major}_shared INTERFACE)
target_link_libraries(ferry_clang_${major}_shared INTERFACE ${clang_libraries} ${llvm}_shared)
