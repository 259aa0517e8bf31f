// Dependences as libomp gets them from programs that hand their target tasks over.
//
// libomp must order host tasks with target tasks as OpenMP says, but must not make one target task wait for
// another. It does not order tasks that name an address with the same kind, unless that kind is `out`, and it
// accepts any kind in its second list. So target tasks name their addresses with a kind of Ferry's own. Each
// address also has two keys, which are made-up addresses derived from it. Tasks name them as follows:
//
// |               | the address | its writers' key | its target tasks' key |
// | target reader | own kind    |                  | own kind              |
// | target writer | own kind    | own kind         | own kind              |
// | host reader   | own kind    | in               |                       |
// | host writer   | its kind    | its kind         |                       |
//
// A host task that no wrapper compiled names only the address, and so is ordered with all four of these.
#pragma once

#include "runtime/abi/libomp.h"
#include "runtime/tasks/task_graph.h"

namespace ferry {

using Dependences = std::span<const libomp::Dependence>;

/// The two dependence lists that libomp takes. libomp overwrites them, so they can be used only once.
struct LibompDependences {
  absl::InlinedVector<libomp::Dependence, 8> checked;
  absl::InlinedVector<libomp::Dependence, 8> unaliased;

  void submit(const void *location, std::int32_t thread, libomp::Task *task);
  /// The same for a detachable task, which another thread will complete.
  void submit_detachable(const void *location, std::int32_t thread, libomp::Task *task);
  void wait(const void *location, std::int32_t thread);
};

LibompDependences translate_for_host(Dependences first, Dependences second = {});
/// Also fills in the node's dependences.
LibompDependences translate_for_target(TaskGraph::Node &node, Dependences first, Dependences second = {});

/// libomp remembers every task that has named an address, until a host task writes that address. Now and then
/// this makes libomp forget the tasks on the node's addresses, and may wait for them to complete. Call it on
/// the creating thread, before the node is added to the graph.
void trim_history(TaskGraph &graph, const TaskGraph::Node &node, std::int32_t thread);

} // namespace ferry
