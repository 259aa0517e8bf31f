// An object file that requires unified shared memory refers to this symbol, which the runtime and the heap
// both define. The link uses a stub of the heap that defines nothing else, so `--as-needed` gives the heap to
// just those programs. The real library would count as needed by every caller of malloc.
#include "support/base/export.h"

FERRY_EXPORT void __ferry_requires_unified_memory() {}
