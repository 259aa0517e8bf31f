// GPU code can use the vtable of an object that the host has constructed. The host's code registers its
// vtables, with a *key* for each function in them, and the image lists its virtual functions by the same
// keys. From the two the host runtime builds the device's copies of the vtables, which GPU code then reads.
//
// Flang's tables of derived types go the same way, as do its `indirect` procedures. An image has no such
// table of its own, but a *stand-in* that holds the table's key.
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

/// It is looked up like an address, so it must be none.
inline std::uint64_t key_of_type(const llvm::GlobalVariable &table) { return key_of(table) | 1UL << 63U; }

/// `kind` is "dt" for a type's main table, "v" for its bindings, and so on. Flang's own names are in lower
/// case, so these cannot clash with a program's.
inline bool is_fortran_table(const llvm::GlobalVariable &variable, llvm::StringRef kind) {
  return variable.getName().starts_with("_Q") && variable.getName().contains(("EX" + kind + "X").str()) &&
         variable.hasInitializer();
}

/// The function that each of the table's words holds, or null.
llvm::SmallVector<llvm::GlobalValue *> list_functions_by_word(llvm::GlobalVariable &table);

} // namespace ferry::passes
