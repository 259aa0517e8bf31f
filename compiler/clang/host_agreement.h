// Makes a device's compilation agree with the host's where it can, and refuses the file where it cannot.
#pragma once

#include "compiler/clang/signatures.h"
#include "compiler/unit.h"

namespace ferry::front_end {

/// Gives a record the host's layout, if it has that layout's members or some of them, and notes that in
/// `unit`. The arguments must last as long as clang lays out records.
void impose_host_layouts(clang::ASTContext &context, const Signatures &host, Identities &identities,
                         Unit &unit);

/// Gives a kernel the host's arguments, in their order. Refuses one that needs another.
void match_host_captures(clang::ASTContext &context, clang::OMPExecutableDirective &target,
                         llvm::ArrayRef<VariableSignature> of_host);

/// Refuses each region and variable whose data the two would lay out differently.
void compare_signatures(clang::ASTContext &context, const DeviceCode &code, Identities &identities,
                        const Signatures &host);

} // namespace ferry::front_end
