// An object that the host has constructed points at the host's vtable. The host puts copies of its vtables on
// the device, with the device's functions in them.
#include "include/contract/images.h"
#include "runtime/gpu/gpu.h"

extern "C" {
[[gnu::weak, gnu::visibility("protected")]] const ferry::contract::VtableSpan *__ferry_vtable_spans;
}

namespace ferry::device {

/// The address of the copy of a vtable's word. Any other address is returned as it is.
FERRY_HOT_ENTRY const void *__ferry_find_vtable_word(const void *word) {
  if (__ferry_vtable_spans == nullptr)
    return word;
  for (const contract::VtableSpan *span = __ferry_vtable_spans; span->size != 0; ++span)
    if (const u64 offset = reinterpret_cast<u64>(word) - span->host; offset < span->size)
      return reinterpret_cast<const void *>(span->device + offset);
  return word;
}

} // namespace ferry::device
