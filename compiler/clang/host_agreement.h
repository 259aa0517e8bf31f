// Makes a device's compilation agree with the host's where it can, and refuses the file where it cannot.
#pragma once

#include "compiler/clang/signatures.h"

#include <clang/Lex/Preprocessor.h>

namespace ferry::front_end {

/// For `Signatures::processor_macros`.
std::string list_processor_macros(const clang::ASTContext &context, const DeviceCode &code);
/// With the host's macros, such as `__AVX2__`, the GPU reads the same source as the host. But if that would
/// have it compile the host's intrinsics, it gets none, and so takes the source's portable branch.
void define_processor_macros(clang::Preprocessor &preprocessor, const Signatures &host);

/// Gives a record the host's layout, if it has that layout's members or some of them. `host` and `identities`
/// must last as long as clang lays out records.
void impose_host_layouts(clang::ASTContext &context, const Signatures &host, Identities &identities);

/// Gives a kernel the host's arguments, in their order. Refuses one that needs another.
void match_host_captures(clang::ASTContext &context, clang::OMPExecutableDirective &target,
                         llvm::ArrayRef<VariableSignature> of_host);

/// Refuses each region and variable whose data the two would lay out differently.
void compare_signatures(clang::ASTContext &context, const DeviceCode &code, Identities &identities,
                        const Signatures &host);

} // namespace ferry::front_end
