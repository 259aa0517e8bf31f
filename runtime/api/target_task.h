#pragma once

#include "runtime/launch/libomp.h"

#include <functional>
#include <span>
#include <vector>

namespace ferry::api {

/// Throws if the list or one of its objects is not valid.
std::vector<libomp::Dependence> read_depend_objects(int count, void *const *objects);

/// Runs `work` as a deferred target task once the dependences allow. Its failure ends the process, as nobody
/// is left to return it to.
void spawn_target_task(const char *routine, std::span<const libomp::Dependence> dependences,
                       std::function<void()> work);

/// Returns once the earlier sibling tasks that these depend on have completed.
void wait_for_dependences(std::span<const libomp::Dependence> dependences);

} // namespace ferry::api
