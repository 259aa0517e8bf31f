// Clang's table of options, which has moved between its versions.
#pragma once

#include <llvm/Config/llvm-config.h>

#if LLVM_VERSION_MAJOR < 22
#include <clang/Driver/Options.h>
#else
#include <clang/Options/Options.h>
#endif

namespace ferry::compat {

#if LLVM_VERSION_MAJOR < 22
namespace options = clang::driver::options;
using clang::driver::getDriverOptTable;
constexpr options::ID offload_targets_option = options::OPT_fopenmp_targets_EQ;
#else
namespace options = clang::options;
using clang::getDriverOptTable;
constexpr options::ID offload_targets_option = options::OPT_offload_targets_EQ;
#endif

} // namespace ferry::compat
