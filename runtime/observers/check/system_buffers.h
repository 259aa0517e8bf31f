// Shows Ferry the buffers that the program passes to libc's calls for input and output.
#pragma once

#include "support/base/range.h"

namespace ferry {

/// `writes` says that the call fills the buffer. `caller` is the address that it returns to.
using BufferListener = void (*)(Range buffer, bool writes, Address caller);

/// Covers the libraries that are loaded now, and costs little if there are no new ones. One thread calls it
/// at a time, always with the same listener.
void listen_to_system_buffers(BufferListener listener);

} // namespace ferry
