// The plugin's settings, which come from the wrappers as options of LLVM, or from the environment.
#pragma once

#include <string>
#include <vector>

namespace ferry::passes {

/// `-ferry-no-lto`: the module is one translation unit, whose functions others may call.
bool is_built_without_lto();

/// `-ferry-llvm-runtime`: the program has LLVM's GPU-side runtime, so OpenMP is left to LLVM.
bool uses_llvm_runtime();

/// The program has GPU code that is not in the module, as it was compiled without LTO.
bool has_unseen_code();

/// No image that is loaded earlier can have this one's variables.
bool is_only_image();

/// The `declare target` symbols of the shared libraries in the link.
std::vector<std::string> list_library_symbols();

/// The words of FERRY_DISABLE_PASSES.
const std::vector<std::string> &disabled_passes();

/// FERRY_PRINT_IR and FERRY_REPORT_KERNELS.
bool prints_ir();
bool reports_kernels();

} // namespace ferry::passes
