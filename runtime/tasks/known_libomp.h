#pragma once

namespace ferry {

/// Whether the process's libomp is a version that Ferry's target tasks have been tested with. They rely on
/// what libomp does not promise: a spare bit in a dependence's kind, a flag that makes a task undeferred, and
/// a field that a task without destructors does not use.
bool is_known_libomp();

} // namespace ferry
