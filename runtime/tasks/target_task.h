#pragma once

#include "runtime/abi/libomp.h"
#include "runtime/constructs/target.h"
#include "runtime/tasks/task_graph.h"
#include "support/no_copy.h"

namespace ferry {

/// The graph of all the process's target tasks. Never destroyed.
TaskGraph &task_graph();

/// A target task that has been handed over to Ferry. libomp keeps a detached task in its place, by which
/// host tasks and barriers wait for it.
///
/// Its body runs on one of its device's *submitters* as soon as it is ready, and puts its work into a queue.
/// The device's *reapers* complete it. It deletes itself then.
class TargetTask : public TaskGraph::Node, public Predecessors, FinishStep {
public:
  /// `target` is the device that it expects to use.
  explicit TargetTask(Target &target) : target_(target) { device = &target; }
  FERRY_NO_COPY(TargetTask);
  virtual ~TargetTask() = default;

  /// Set before it is released.
  libomp::Event *completion = nullptr;
  /// Its creator's.
  int default_device = 0;

  /// libomp has completed its host predecessors.
  void release();

  /// The task whose body this thread is running, once: a body has one construct. Else null.
  static TargetTask *take_current();

  /// For the body. Each gives it a work stream that follows its predecessors.
  QueuedConstruct &begin_construct(Target &target);
  WorkStream &begin_work();
  /// What it has begun has failed, and will not go on.
  void abandon();

  bool are_complete() const final { return !has_open_predecessors(); }
  void await() final;
  bool include_foreign_work() const final { return follows_foreign_work; }

protected:
  /// Runs the body. Returns false if successors must not follow work that it has begun, but wait for its end.
  virtual bool run() noexcept = 0;
  /// For work that is no construct.
  virtual void report(const std::exception_ptr &failure) noexcept = 0;

private:
  class Runner;

  static Runner &runner_of(Target &target);
  Queue::Claim claim_queue(Target &target);
  void submit() noexcept;
  void finish(std::exception_ptr failure) noexcept final;
  void finish_own_part();
  void complete() noexcept;

  Target &target_;
  /// Where its work is.
  Target *working_target_ = nullptr;
  std::optional<QueuedConstruct> construct_;
  /// For work that is no construct.
  Queue::Claim claim_;
  std::exception_ptr failure_;
};

} // namespace ferry
