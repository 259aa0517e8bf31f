// What all parts of the library share. It is ready before any constructor has run, as malloc must be.
#pragma once

#include "runtime/unified/heap/heap.h"

#include <dlfcn.h>

namespace ferry::heap {

extern constinit std::atomic<Client *> client;
extern constinit std::atomic<bool> has_stepped_aside;

/// Makes the runtime look at the heap's host memory again. Returns the new generation.
std::uint64_t note_host_memory();

/// Tells the client, if there is one.
void invalidate(Range range);

/// The original of a C library function that this library replaces.
template <class Function> class Replaced {
public:
  constexpr explicit Replaced(const char *name) : name_(name) {}

  /// The first call takes the loader's lock. This library's constructors make that call, so that no thread
  /// has to wait for the lock later.
  Function *find() {
    Function *function = function_.load(std::memory_order_relaxed);
    if (function == nullptr)
      function_ = function = reinterpret_cast<Function *>(dlsym(RTLD_NEXT, name_));
    return function;
  }
  template <class... Arguments> auto operator()(Arguments... arguments) { return find()(arguments...); }

private:
  const char *name_;
  std::atomic<Function *> function_{nullptr};
};

} // namespace ferry::heap
