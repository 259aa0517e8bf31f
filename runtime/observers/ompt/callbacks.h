#pragma once

#include "runtime/observers/observer.h"

namespace ferry::ompt {

/// Serves the target callbacks and device tracing of libomp's OMPT tool. Null if there is no tool.
std::unique_ptr<Observer> connect_tool();

/// Whether there is a tool that has asked for the events of target constructs.
bool tool_watches_targets();

} // namespace ferry::ompt
