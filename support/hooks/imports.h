#pragma once

#include <span>
#include <string_view>

namespace ferry {

/// Makes one loaded library, given by its dlopen handle, call `replacement` for the function that it
/// imports as `name`. No other library is affected. Returns what it would have called before, which undoes
/// the change when passed back in, or null if it has no such import or cannot be changed.
void *redirect_import(void *library, std::string_view name, void *replacement);

struct Import {
  std::string_view name;
  void *replacement;
};

/// Redirects the imports of the program and of all its loaded libraries, except the one that this code is in.
/// Returns false if it has had to leave out a library that is still being loaded.
bool redirect_others_imports(std::span<const Import> imports);

} // namespace ferry
