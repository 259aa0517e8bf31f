#include "runtime/api/target_task.h"

#include "runtime/launch/completion.h"

namespace ferry::api {
namespace {

struct TargetTask : libomp::Task {
  const char *name;
  std::function<void()> *work;
};

std::int32_t run_task(std::int32_t /*thread*/, libomp::Task *head) noexcept {
  const auto &task = *static_cast<TargetTask *>(head);
  try {
    const std::unique_ptr<std::function<void()>> work(task.work);
    (*work)();
  } catch (const std::exception &error) {
    report_failure(error, fmt::format("{}: {}", task.name, error.what()));
  }
  return 0;
}

} // namespace

std::vector<libomp::Dependence> read_depend_objects(int count, void *const *objects) {
  if (count < 0 || (count > 0 && objects == nullptr))
    fail("the list of {} depend objects is not valid", count);
  std::vector<libomp::Dependence> dependences;
  for (void *object : std::span(objects, count)) {
    const auto *first = static_cast<const libomp::Dependence *>(object);
    if (first == nullptr) fail("a depend object has not been initialised");
    dependences.insert(dependences.end(), first, first + first[-1].address);
  }
  return dependences;
}

// libomp rewrites the lists that it is given, so it gets copies.
void wait_for_dependences(std::span<const libomp::Dependence> dependences) {
  std::vector list(dependences.begin(), dependences.end());
  if (!list.empty())
    __kmpc_omp_wait_deps(nullptr, __kmpc_global_thread_num(nullptr), static_cast<std::int32_t>(list.size()),
                         list.data(), 0, nullptr);
}

void spawn_target_task(const char *routine, std::span<const libomp::Dependence> dependences,
                       std::function<void()> work) {
  std::vector list(dependences.begin(), dependences.end());
  auto owned = std::make_unique<std::function<void()>>(std::move(work));
  const std::int32_t thread = __kmpc_global_thread_num(nullptr);
  auto *task = static_cast<TargetTask *>(
      __kmpc_omp_target_task_alloc(nullptr, thread, 0, sizeof(TargetTask), 0, run_task, -1));
  task->name = routine;
  task->work = owned.release();
  __kmpc_omp_task_with_deps(nullptr, thread, task, static_cast<std::int32_t>(list.size()), list.data(), 0,
                            nullptr);
}

} // namespace ferry::api
