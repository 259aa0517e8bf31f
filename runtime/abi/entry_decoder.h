#pragma once

#include "include/contract/layouts.h"
#include "runtime/images/program.h"

namespace ferry::abi {

Requirements decode_requirements(std::uint64_t bits);

/// Fills in the library's symbols and requirements. Throws if the entries have an unknown layout.
void decode_entries(const BinaryDescriptor &descriptor, Library &library);

} // namespace ferry::abi
