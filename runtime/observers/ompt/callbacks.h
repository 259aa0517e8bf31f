#pragma once

#include "runtime/observers/observer.h"

namespace ferry::ompt {

/// Serves the OMPT tool that libomp has started: its target callbacks, and device tracing. Null if there is
/// none.
std::unique_ptr<Observer> connect_tool();

/// Whether there is a tool that has asked for the events of target constructs.
bool tool_watches_targets();

} // namespace ferry::ompt
