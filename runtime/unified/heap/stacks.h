#pragma once

namespace ferry::heap {

/// As in `Heap`.
void note_own_stack();

} // namespace ferry::heap
