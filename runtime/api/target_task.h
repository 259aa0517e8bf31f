#pragma once

#include <functional>

namespace ferry::api {

/// Runs `work` as a deferred target task once the depend objects allow. Its failure ends the process, as
/// nobody is left to return it to.
void spawn_target_task(const char *routine, int depend_count, void *const *depend_objects,
                       std::function<void()> work);

} // namespace ferry::api
