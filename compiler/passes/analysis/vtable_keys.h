// GPU code can use the vtable of an object that the host has constructed. The host's code registers its
// vtables, with a *key* for each function in them, and the image lists its virtual functions by the same
// keys. From the two the host runtime builds the device's copies of the vtables, which GPU code then reads.
#pragma once

#include "compiler/unit.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/xxhash.h>

namespace ferry::passes {

/// A function that is private to its file may have the same name as one in another file, so its key also
/// includes its unit's id.
inline std::uint64_t key_of(const llvm::GlobalValue &function) {
  const std::uint64_t unit = function.hasLocalLinkage() ? read_unit(*function.getParent()).value().id : 0;
  return llvm::xxh3_64bits(function.getName()) ^ unit;
}

} // namespace ferry::passes
