// What the wrappers and the programs of a build tell each other outside the IR.
#pragma once

namespace ferry::contract {

/// The clang plugin's argument for a program that has LLVM's GPU-side runtime.
constexpr const char *llvm_runtime_argument = "llvm-runtime";

// Environment variables, since flang and clang 22's linker cannot pass options to a plugin.
/// Flang compiles for a GPU. The value is the GPU's architecture and then its features, separated by commas.
constexpr const char *flang_gpu_variable = "_FERRY_FORTRAN_GPU";
/// The bitcode that flang has made of the same file for the host.
constexpr const char *flang_host_variable = "_FERRY_FORTRAN_HOST";
/// The file that flang is to read in place of its input. See fortran_rewrites.h.
constexpr const char *flang_text_variable = "_FERRY_FORTRAN_TEXT";
/// Set if the GPU's job is to compile only the pure procedures that the file's own directives and kernels ask
/// for.
constexpr const char *flang_named_only_variable = "_FERRY_FORTRAN_NAMED_ONLY";
/// The folder to which flang writes module files, and then those in which it looks for them, one to a line.
constexpr const char *flang_modules_variable = "_FERRY_FORTRAN_MODULES";
/// The `declare target` symbols of the link's shared libraries, separated by blanks.
constexpr const char *library_symbols_variable = "_FERRY_LIBRARY_SYMBOLS";
/// Set if the link makes a program whose shared libraries have no `declare target` symbols.
constexpr const char *only_image_variable = "_FERRY_ONLY_IMAGE";
/// Set if the link has GPU code that was compiled without LTO, which the passes cannot see.
constexpr const char *unseen_code_variable = "_FERRY_LINKS_WITHOUT_LTO";

// Comments in PTX, from the passes to Ferry's `ptxas` and `nvlink`.
/// The module needs nothing from a linker.
constexpr const char *whole_program_mark = "// ferry: whole program";
/// The module's `malloc` and `free` use blocks with a header, or CUDA's own blocks.
constexpr const char *sized_blocks_mark = "// ferry: sized heap blocks";
constexpr const char *plain_blocks_mark = "// ferry: plain heap blocks";

/// Starts the line on which flang's plugin says where flang has crashed.
constexpr const char *flang_crash_prefix = "ferry: crashed at ";

} // namespace ferry::contract
