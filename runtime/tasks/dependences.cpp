#include "runtime/tasks/dependences.h"

#include "runtime/tasks/descendants.h"
#include "runtime/tasks/hand_over.h"

namespace ferry {
namespace {

using libomp::Dependence;
using Access = TaskGraph::Access;

/// libomp takes `inoutset` with a bit that it does not use for a further kind of set. Tasks of this kind are
/// ordered with those of all other kinds, but not with each other.
constexpr std::uint8_t target_task_kind = Dependence::set | 0x10;

/// No program has an address with one of these bits.
std::intptr_t writers_key(std::intptr_t address) { return address ^ std::intptr_t{1} << 62; }
std::intptr_t target_tasks_key(std::intptr_t address) { return address ^ std::intptr_t{1} << 61; }
std::intptr_t completion_key(const libomp::Task *task) {
  return reinterpret_cast<std::intptr_t>(task) ^ std::intptr_t{1} << 60;
}

bool names_all_memory(const Dependence &dependence) {
  return (dependence.flags & Dependence::all_memory) != 0 || dependence.address == -1;
}

/// Both lists as one, in ascending order with one dependence for each address. If any dependence names all
/// memory, they stay as the program gave them.
struct Merged {
  Merged(Dependences first, Dependences second) : list(first.begin(), first.end()) {
    list.insert(list.end(), second.begin(), second.end());
    has_all_memory = std::ranges::any_of(list, names_all_memory);
    if (has_all_memory)
      return;
    std::ranges::sort(list, {}, &Dependence::address);
    std::size_t count = 0;
    for (const Dependence &next : list) {
      if (next.address == 0)
        continue;
      if (count == 0 || list[count - 1].address != next.address)
        list[count++] = next;
      else if (list[count - 1].flags != next.flags)
        list[count - 1].flags = Dependence::out;
    }
    list.resize(count);
  }

  absl::InlinedVector<Dependence, 8> list;
  bool has_all_memory;
};

libomp::Task *make_empty_task(std::int32_t thread) {
  return __kmpc_omp_task_alloc(nullptr, thread, libomp::tied | libomp::undeferred, sizeof(libomp::Task), 0,
                               [](std::int32_t, libomp::Task *) { return 0; });
}

libomp::Task *make_completion_task(std::int32_t thread) {
  std::shared_ptr<Descendants> count = count_descendant();
  if (count == nullptr)
    return make_empty_task(thread);
  const libomp::TaskRoutine body = [](std::int32_t, libomp::Task *task) {
    const std::unique_ptr<std::shared_ptr<Descendants>> own(
        static_cast<std::shared_ptr<Descendants> *>(task->data.load()));
    count_off(**own);
    return 0;
  };
  libomp::Task *task = __kmpc_omp_task_alloc(nullptr, thread, libomp::tied | libomp::undeferred,
                                             sizeof(libomp::Task), 0, body);
  task->data = new std::shared_ptr(std::move(count));
  return task;
}

/// libomp links each task of a group to each of the group before. Returns whether the dependence ends a group
/// so large that an empty task should stand between the two.
bool ends_large_group(const void *parent, const Dependence &dependence) {
  constexpr std::size_t largest_unjoined = 4;
  // A group that is forgotten only goes without that task.
  constexpr std::size_t most_remembered = 65536;
  struct Group {
    std::uint8_t kind = 0;
    std::size_t size = 0;
  };
  static SpinLock lock;
  static auto &groups =
      *new absl::btree_map<std::pair<const void *, std::intptr_t>, Group>; // guarded by lock
  const std::lock_guard guard(lock);
  if (dependence.flags == Dependence::out) {
    groups.erase({parent, dependence.address});
    return false;
  }
  if (groups.size() == most_remembered)
    groups.clear();
  Group &group = groups[{parent, dependence.address}];
  const std::size_t ended =
      group.kind != dependence.flags ? std::exchange(group, {dependence.flags}).size : 0;
  ++group.size;
  return ended > largest_unjoined;
}

void join_group(std::intptr_t address, std::int32_t thread) {
  Dependence all{address, 1, Dependence::out};
  __kmpc_omp_task_with_deps(nullptr, thread, make_empty_task(thread), 1, &all, 0, nullptr);
}

/// libomp keeps all the tasks of a set until a task of another kind follows. So this adds one.
void release_history(std::intptr_t address, std::int32_t thread) {
  LibompDependences{{{target_tasks_key(address), 1, Dependence::out}}, {}}.wait(nullptr, thread);
  // A host task may be waiting for this thread's later code, so an empty task waits for those instead.
  LibompDependences{{{address, 1, Dependence::out}, {writers_key(address), 1, Dependence::out}}, {}}.submit(
      nullptr, thread, make_empty_task(thread));
}

} // namespace

void LibompDependences::submit(const void *location, std::int32_t thread, libomp::Task *task) {
  const void *parent = current_parent(thread);
  for (const auto *list : {&checked, &unaliased})
    for (const Dependence &dependence : *list)
      if (!names_all_memory(dependence) && ends_large_group(parent, dependence))
        join_group(dependence.address, thread);
  __kmpc_omp_task_with_deps(location, thread, task, static_cast<std::int32_t>(checked.size()), checked.data(),
                            static_cast<std::int32_t>(unaliased.size()), unaliased.data());
}

// libomp counts a detached task as complete at once, but releases its successors only when a thread of the
// team next looks for work. In a team of one, a host task that is created in between is held but not counted,
// so that `taskwait` misses it. And in any team, ended tasks would pile up. An empty successor keeps libomp's
// count of incomplete tasks above zero until the successors have been released.
void LibompDependences::submit_detachable(const void *location, std::int32_t thread, libomp::Task *task) {
  const libomp::Dependence completion{completion_key(task), 1, Dependence::out};
  libomp::Task *successor = make_completion_task(thread);
  unaliased.push_back(completion);
  submit(location, thread, task);
  LibompDependences{{}, {completion}}.submit(nullptr, thread, successor);
}

void LibompDependences::wait(const void *location, std::int32_t thread) {
  __kmpc_omp_wait_deps(location, thread, static_cast<std::int32_t>(checked.size()), checked.data(),
                       static_cast<std::int32_t>(unaliased.size()), unaliased.data());
}

LibompDependences translate_for_host(Dependences first, Dependences second) {
  const Merged merged(first, second);
  if (merged.has_all_memory)
    return {merged.list, {}};
  LibompDependences lists;
  for (const auto [address, length, kind] : merged.list) {
    if (kind == Dependence::in)
      lists.unaliased.push_back({address, length, target_task_kind});
    else
      lists.checked.push_back({address, length, kind});
    // The lock for `mutexinoutset` on the address is enough, and libomp has only a few locks for each task.
    lists.unaliased.push_back(
        {writers_key(address), length, kind == Dependence::mutex ? Dependence::set : kind});
  }
  return lists;
}

LibompDependences translate_for_target(TaskGraph::Node &node, Dependences first, Dependences second) {
  const Merged merged(first, second);
  if (merged.has_all_memory)
    return {merged.list, {}};
  LibompDependences lists;
  for (const auto [address, length, kind] : merged.list) {
    // One order is as good as any for tasks that only exclude each other.
    node.dependences.push_back({static_cast<Address>(address), kind == Dependence::in    ? Access::read
                                                               : kind == Dependence::set ? Access::set
                                                                                         : Access::write});
    lists.unaliased.push_back({address, length, target_task_kind});
    lists.unaliased.push_back({target_tasks_key(address), length, target_task_kind});
    if (kind != Dependence::in)
      lists.unaliased.push_back({writers_key(address), length, target_task_kind});
  }
  return lists;
}

void trim_history(TaskGraph &graph, const TaskGraph::Node &node, std::int32_t thread) {
  // Trimming an address with no open task needs no wait. Any other is trimmed only to keep memory bounded.
  constexpr std::uint32_t uses_if_idle = 256;
  constexpr std::uint32_t uses_if_busy = 4096;
  static std::array<std::atomic<std::uint32_t>, 1021> uses;
  for (const auto [address, access] : node.dependences) {
    std::atomic<std::uint32_t> &count = uses[(address ^ address_of(node.parent)) % uses.size()];
    const std::uint32_t so_far = count.fetch_add(1, std::memory_order_relaxed);
    if (so_far < uses_if_idle)
      continue;
    // A task that libomp holds may be waiting for this thread's later code.
    if (graph.has_open_task_on(node.parent, address) &&
        (so_far < uses_if_busy || graph.children_of(node.parent).held != 0))
      continue;
    // The count restarts from a varying value. Otherwise, of two addresses that share it and alternate, one
    // might never be trimmed.
    count.store(graph.last_serial() % 61, std::memory_order_relaxed);
    release_history(static_cast<std::intptr_t>(address), thread);
  }
}

} // namespace ferry
