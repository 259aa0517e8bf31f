// A `const` table that a region names is mapped `tofrom` by default, like any array. It cannot have changed,
// and its memory cannot be written, so it is never copied back.
#pragma once

#include "runtime/mapping/clauses.h"

namespace ferry {

/// Where the program's libraries have their constants. One thread at a time uses it.
class Constants {
public:
  void drop_downloads(Clauses &clauses);

private:
  void catch_up();
  bool hold(Range range) const;

  /// That of the program when `parts_` was listed.
  std::uint64_t generation_ = 0;
  /// In order of address.
  std::vector<Range> parts_;
};

} // namespace ferry
