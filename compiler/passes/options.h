// The plugin's settings, which come from the wrappers as options of LLVM, or from the environment.
#pragma once

namespace ferry::passes {

/// `-ferry-no-lto`: the module is one translation unit, whose functions others may call.
bool is_built_without_lto();

/// `-ferry-llvm-runtime`: the program has LLVM's GPU-side runtime, so OpenMP is left to LLVM.
bool uses_llvm_runtime();

/// FERRY_PRINT_IR and FERRY_REPORT_KERNELS.
bool prints_ir();
bool reports_kernels();

} // namespace ferry::passes
