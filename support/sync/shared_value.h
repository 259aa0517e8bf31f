#pragma once

#include "support/base/no_copy.h"
#include "support/os/descriptor.h"

#include <sys/mman.h>

namespace ferry {

/// A value that a process shares with the children that it forks. The value's destructor never runs.
template <class Value> class SharedValue {
public:
  SharedValue()
      : page_(mmap(nullptr, sizeof(Value), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)) {
    if (page_ == MAP_FAILED)
      fail_with_errno("mapping a page");
    new (page_) Value{};
  }
  FERRY_NO_COPY(SharedValue);
  ~SharedValue() { munmap(page_, sizeof(Value)); }

  Value &operator*() const { return *static_cast<Value *>(page_); }

private:
  void *page_;
};

} // namespace ferry
