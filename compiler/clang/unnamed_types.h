// Clang mangles a lambda or an unnamed class that is private to its file as `$_0`, `$_1` and so on, in the
// order in which it needs the names. That order differs between the host and a device, which would then take
// one template's kernel for another's. Here such a type gets its line as its number, before anything is
// mangled.
#pragma once

#include "compiler/clang/identities.h"

namespace ferry::front_end {

class UnnamedTypes {
public:
  void give_name(clang::CXXRecordDecl &record, Identities &identities);

private:
  unsigned choose_number(const clang::CXXRecordDecl &record);

  /// The numbers that each scope has given out.
  llvm::DenseSet<std::pair<const clang::DeclContext *, unsigned>> taken_;
};

} // namespace ferry::front_end
