// The observers of this process. With none, an event costs one load and one branch.
#pragma once

#include "runtime/observers/observer.h"

namespace ferry {

/// Never changed or destroyed once it is published.
using ObserverList = std::vector<Observer *>;

/// Null while nobody listens.
inline std::atomic<const ObserverList *> current_observers{nullptr};

template <class... Parameters, class... Arguments>
void announce(void (Observer::*event)(Parameters...), const Arguments &...arguments) {
  if (const ObserverList *observers = current_observers.load(std::memory_order_acquire))
    for (Observer *observer : *observers)
      (observer->*event)(arguments...);
}

bool are_operations_watched();

/// Starts the observers that the settings and the attached tools ask for, once.
void start_observers();
/// Has the observers write their reports.
void finish_observers() noexcept;

/// Sets LIBOMPTARGET_INFO's bits from now on.
void set_log_bits(std::uint32_t bits);

} // namespace ferry
