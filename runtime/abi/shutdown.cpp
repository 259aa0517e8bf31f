// The one place where Ferry ends. It frees nothing, so that calls from other threads stay harmless.
#include "runtime/devices/selection.h"
#include "runtime/observers/observer_list.h"
#include "runtime/tasks/polled_task.h"

namespace ferry::abi {
namespace {

/// The loader runs this after the destructors of every library that uses Ferry, and before libomp's.
[[gnu::destructor]] void shut_down() {
  // libomp can hang in its own shutdown if a task is queued again meanwhile.
  end_deferral();
  // The observers' reports include those tasks, and may need the device's timers.
  finish_observers();
  end_drivers();
}

} // namespace
} // namespace ferry::abi
