// What the wrappers tell the plugin, as options of LLVM.
#pragma once

namespace ferry::passes {

/// `-ferry-no-lto`: the module is one translation unit, whose functions others may call.
bool is_built_without_lto();

/// `-ferry-llvm-runtime`: the program has LLVM's GPU-side runtime, so OpenMP is left to LLVM.
bool uses_llvm_runtime();

} // namespace ferry::passes
