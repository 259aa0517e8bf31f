#include "runtime/constructs/constants.h"

#include "runtime/images/program.h"

namespace ferry {

void Constants::drop_downloads(Clauses &clauses) {
  catch_up();
  for (MapItem &item : clauses.items)
    item.flags.from = item.flags.from && !hold(item.range);
}

void Constants::catch_up() {
  const Program &program = Program::instance();
  if (const std::uint64_t now = program.generation(); std::exchange(generation_, now) == now)
    return;
  parts_.clear();
  for (const auto &library : program.libraries())
    parts_.insert(parts_.end(), library->read_only_parts.begin(), library->read_only_parts.end());
  std::ranges::sort(parts_, {}, &Range::begin);
}

bool Constants::hold(Range range) const {
  const auto next = std::ranges::upper_bound(parts_, range.begin, {}, &Range::begin);
  return next != parts_.begin() && std::prev(next)->contains(range);
}

} // namespace ferry
