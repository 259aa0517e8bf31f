// Describes the present table to people.
#pragma once

#include "runtime/mapping/plan.h"
#include "runtime/mapping/present_table.h"

namespace ferry {

/// "'a[0:n]'", or else "an item of 800 bytes".
std::string name_entry(const Entry &entry);

/// "'a[0:n]' (800 bytes at 0x1000), mapped at main.c:12". The caller holds its shard, or a reference to it.
std::string describe_entry(const Entry &entry);

/// A heading, and a line for each entry.
std::string describe_table(PresentTable &table, int device);

/// Notes on the mappings that hold the most device memory. `own` is the caller's unfinished plan, or null.
std::string note_largest_mappings(PresentTable &table, const Plan *own);

/// Drops the names that point into a library that is being unloaded.
void forget_names(PresentTable &table, Range library);

} // namespace ferry
