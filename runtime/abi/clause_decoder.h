#pragma once

#include "runtime/abi/layouts.h"
#include "runtime/constructs/construct.h"

namespace ferry::abi {

/// Replaces `clauses` with the items of `maps`, in order and with user-defined mappers expanded.
void decode_clauses(const MapArrays &maps, ConstructKind kind, Clauses &clauses);

/// For a construct that runs later than it was met. Clang 22 passes the address of `p` in `map(p[0:n])`, to
/// attach `p` if it is mapped. By then `p` may be gone, and other mapped data in its place. That shows in a
/// value other than the base which the section itself was given.
void drop_stale_attachments(Clauses &clauses);

} // namespace ferry::abi
