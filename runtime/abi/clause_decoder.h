#pragma once

#include "runtime/abi/layouts.h"
#include "runtime/launch/construct.h"

namespace ferry::abi {

/// Replaces `clauses` with the items of `maps`, in order and with user-defined mappers expanded.
void decode_clauses(const MapArrays &maps, ConstructKind kind, Clauses &clauses);

} // namespace ferry::abi
