// The copies that programs ask for by routine, between any two of the host and the devices.
#pragma once

#include "runtime/constructs/target.h"

namespace ferry::api {

/// One side of a copy, as the program gave it.
struct Place {
  Address pointer = 0;
  int device = 0;
};

/// A side whose range has been validated.
struct Endpoint {
  /// Null for host memory.
  Device *device = nullptr;
  Range range;
  Target *target = nullptr;

  DeviceRange on_device() const { return {range, range}; }
};

/// `range` must not be empty. Throws an Error that starts with `role`, unless the range is memory of the
/// place's device. `other` is the opposite side of the copy.
Endpoint validate(const char *role, Place place, Range range, Place other);

/// A copy that has been checked to be possible. A contiguous one has rank 0.
class ExplicitCopy {
public:
  /// The addresses in `shape` lie at some offset from the places' pointers.
  ExplicitCopy(Place to, Place from, const StridedCopy &shape);

  /// Makes the copy, and returns once it has finished.
  void run(const char *routine, Address caller) const;

  /// The destination's device, or else the source's. Null if both sides are host memory.
  Target *target() const { return to_.target != nullptr ? to_.target : from_.target; }
  bool writes_host() const { return to_.target == nullptr; }
  /// Whether it is one copy in a stream of `target()`, with no work for the host. `enqueue` requires that.
  bool needs_only_stream() const;
  void enqueue(WorkStream &work_stream) const;

private:
  void move_bytes() const;

  const StridedCopy &shape_;
  Endpoint to_;
  Endpoint from_;
};

} // namespace ferry::api
