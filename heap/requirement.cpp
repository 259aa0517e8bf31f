// An object that requires unified shared memory refers to this symbol. The runtime and the heap both define
// it, and a library that defines nothing else stands for the heap at the link. So `--as-needed` gives the
// heap to just those programs, where the real library would be needed by every caller of malloc.
#include "support/export.h"

FERRY_EXPORT void __ferry_requires_unified_memory() {}
