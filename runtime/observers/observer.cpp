#include "runtime/observers/observer.h"

#include "support/elf/loaded_objects.h"

namespace ferry {

SourcePlace Operation::place() const {
  SourcePlace place = read_place(location(), kernel);
  if (place.file.empty() && place.function.empty())
    place.function = describe_caller(caller);
  return place;
}

const char *Operation::name() const {
  constexpr std::array constructs{"target", "enter data", "exit data", "update"};
  return routine != nullptr ? routine : constructs.at(static_cast<std::size_t>(kind));
}

} // namespace ferry
