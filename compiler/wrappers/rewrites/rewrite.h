// Rewrites the valid Fortran that flang cannot compile. See include/contract/fortran_rewrites.h.
#pragma once

#include <string>
#include <vector>

namespace ferry::compiler {

/// Takes what `flang -E` prints, and flang's errors. Returns a free-form source, or nothing if no rule
/// applies.
std::string rewrite_fortran(const std::string &preprocessed, const std::string &messages,
                            const std::vector<std::string> &module_folders);

} // namespace ferry::compiler
