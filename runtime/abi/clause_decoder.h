#pragma once

#include "include/contract/layouts.h"
#include "runtime/constructs/construct.h"

namespace ferry::abi {

/// Replaces `clauses` with the items of `maps`, in order and with user-defined mappers expanded.
void decode_clauses(const MapArrays &maps, ConstructKind kind, Clauses &clauses);

/// For a deferred construct. Clang 22 passes the address of `p` in `map(p[0:n])`, to attach `p` if it is
/// mapped. By the time that the construct runs, `p` may be gone, with other mapped data in its place. So an
/// attachment is dropped if the pointer's value differs from the base that its section was given.
void drop_stale_attachments(Clauses &clauses);

/// For Fortran's mapper, which has this handle. A component's descriptor is a part of its variable's mapping,
/// and never gets one of its own.
void push_descriptor(void *handle, Range descriptor, std::uint64_t type, const char *name);

} // namespace ferry::abi
