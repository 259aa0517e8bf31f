#pragma once

#include <clang/Frontend/CompilerInstance.h>

namespace ferry::front_end {

/// For a device's compilation, before it reads the source.
void keep_earlier_dependencies(clang::CompilerInstance &compiler);

} // namespace ferry::front_end
