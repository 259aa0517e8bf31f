#pragma once

#include "runtime/abi/libomp.h"
#include "runtime/constructs/target.h"
#include "runtime/tasks/task_graph.h"
#include "support/base/no_copy.h"

namespace ferry {

/// The graph of all the process's target tasks. Never destroyed.
TaskGraph &task_graph();

/// A target task that has been handed over to Ferry. libomp keeps a detached task in its place, by which
/// host tasks and barriers wait for it.
///
/// Its body runs on one of its device's *submitter* threads as soon as it is ready, and puts its work into a
/// queue. The device's *reaper* threads complete the task, and it is then deleted.
class TargetTask : public TaskGraph::Node, public Predecessors, FinishStep {
public:
  /// `target` is the device that it expects to use.
  explicit TargetTask(Target &target) : target_(target) { device = &target; }
  FERRY_NO_COPY(TargetTask);
  virtual ~TargetTask() = default;

  /// Set before it is released.
  libomp::Event *completion = nullptr;
  /// The default device of the task that created this one.
  int default_device = 0;

  /// Called once libomp has completed the task's host predecessors.
  void release();

  /// The task whose body this thread is running, or null. Only a body's first call gets the task, since a
  /// body has one construct.
  static TargetTask *take_current();

  /// The body calls one of these, to get a work stream that follows the task's predecessors.
  QueuedConstruct &begin_construct(Target &target);
  WorkStream &begin_work();
  /// Drops the construct or the work that the body has begun, after a failure.
  void abandon();

  bool are_complete() const final { return !has_open_predecessors(); }
  void await() final;
  bool include_foreign_work() const final { return follows_foreign_work; }

protected:
  /// Runs the body. Returns false if successors must wait for the task to complete, and cannot just follow
  /// its work on the device.
  virtual bool run() noexcept = 0;
  /// Reports a failure of the work from `begin_work`. A construct reports its own.
  virtual void report(const std::exception_ptr &failure) noexcept = 0;
  /// Called once the work is over. libomp would run the destructors as soon as it had released the task.
  virtual void destroy_private_copies() noexcept {}

private:
  class Runner;

  static Runner &runner_of(Target &target);
  Queue::Claim claim_queue(Target &target);
  void submit() noexcept;
  void finish(std::exception_ptr failure) noexcept final;
  void finish_own_part();
  void complete() noexcept;

  Target &target_;
  /// The device that has the task's work, which may differ from `target_`.
  Target *working_target_ = nullptr;
  std::optional<QueuedConstruct> construct_;
  /// The claim for `begin_work`, or the one that has been taken over from `construct_`.
  Queue::Claim claim_;
  std::exception_ptr failure_;
};

} // namespace ferry
