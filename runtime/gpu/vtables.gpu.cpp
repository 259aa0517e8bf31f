// An object that the host has constructed points at the host's vtable. The host puts copies of its vtables on
// the device, with the device's functions in them.
#include "include/contract/images.h"
#include "runtime/gpu/gpu.h"

extern "C" {
[[gnu::weak, gnu::visibility("protected")]] ferry::contract::VtableSpans __ferry_vtable_spans;
}

namespace ferry::device {

/// The address of the copy of a vtable's word. Any other address is returned as it is.
FERRY_HOT_ENTRY const void *__ferry_find_vtable_word(const void *word) {
  const auto address = reinterpret_cast<u64>(word);
  for (u64 low = 0, high = __ferry_vtable_spans.count; low < high;) {
    const u64 middle = (low + high) / 2;
    const contract::VtableSpan &span = __ferry_vtable_spans.first[middle];
    if (address < span.host)
      high = middle;
    else if (address - span.host < span.size)
      return reinterpret_cast<const void *>(span.device + (address - span.host));
    else
      low = middle + 1;
  }
  return word;
}

} // namespace ferry::device
