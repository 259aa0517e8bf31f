#pragma once

#include "plugin/streams/queue.h"

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>
#include <absl/container/inlined_vector.h>

namespace ferry {

/// The dependences between target tasks. It makes no call to libomp or a driver. Thread-safe.
///
/// A task is *ready* once libomp has released it and each predecessor is complete or, if both are for one
/// device, has been queued there. It is *open* until it is removed.
class TaskGraph {
public:
  /// Tasks that only read an address, or that are in one `inoutset`, do not depend on one another.
  enum class Access : std::uint8_t { read, set, write };
  struct Dependence {
    Address address;
    Access access;
  };

  class Node {
  public:
    // Set before the node is added.
    /// Only tasks with the same parent depend on one another.
    const void *parent = nullptr;
    /// Null for a task that needs its predecessors complete.
    const void *device = nullptr;
    /// In ascending order, one for each address.
    absl::InlinedVector<Dependence, 4> dependences;

    // Changed under the graph's lock, and constant once the node is ready.
    /// The tickets of the predecessors that this task follows on the device.
    absl::InlinedVector<Queue::Ticket, 4> tickets;
    /// Whether the task has work that is not Ferry's, and whether it follows such work on the device.
    bool has_foreign_work = false;
    bool follows_foreign_work = false;

    bool has_open_predecessors() const { return open_predecessors_.load(std::memory_order_acquire) != 0; }
    /// Counts off one of the two parts of the task itself: its submission, and its work on the device.
    /// Returns true if it can now be completed.
    bool finish_part() { return --unfinished_ == 0; }

  private:
    friend TaskGraph;

    struct Edge {
      Node *to;
      bool is_satisfied;
    };

    /// Counts the task's own two parts, and its open predecessors.
    std::atomic<unsigned> unfinished_{2};
    std::atomic<unsigned> open_predecessors_{0};
    // Guarded by the graph's lock.
    std::uint64_t serial_ = 0;
    /// Counts what keeps it from being ready: libomp's release, and the edges that are not satisfied.
    unsigned obstacles_ = 1;
    std::optional<Queue::Ticket> ticket_;
    absl::InlinedVector<Edge, 2> successors_;
  };
  using Nodes = absl::InlinedVector<Node *, 4>;

  void add(Node &node);
  /// Notes that the node's host predecessors are complete. Returns whether it is ready.
  bool release(Node &node);
  /// Lets successors follow the node's work on the device, and appends those that are now ready. Returns true
  /// if the caller need not mark the node's work for completion. That is so if its only successor is now
  /// ready, and whoever waits for the node also waits for that successor, whose mark then serves both.
  bool note_queued(Node &node, Queue::Ticket ticket, Nodes &ready);
  /// Appends the successors that are now ready, and those that can now be completed.
  void remove(Node &node, Nodes &ready, Nodes &finished);

  struct Children {
    /// `held` counts the open children that libomp has not released yet.
    std::size_t open = 0;
    std::size_t held = 0;
  };
  Children children_of(const void *parent);
  /// Sleeps until the parent has no open child, or until the deadline.
  void await_children(const void *parent, Clock::time_point deadline = Clock::time_point::max());
  bool has_open_task_on(const void *parent, Address address);

  bool is_empty() const { return open_count_ == 0; }
  /// Whether any open task has become ready, and so will complete whatever the host's threads do.
  bool advances() const { return ready_count_ != 0; }
  /// The serial number of the latest task. For `is_complete_through` it stands for all the tasks so far.
  std::uint64_t last_serial();
  bool is_complete_through(std::uint64_t serial);

private:
  /// The open tasks of the last two groups that have named an address. A group is one writer, or consecutive
  /// tasks with the same access, which do not depend on one another.
  struct Record {
    Access access = Access::write;
    absl::btree_set<Node *> latest;
    absl::btree_set<Node *> earlier;
  };

  void link(Node &from, Node &to);
  static bool follow(const Node &from, Node &to);
  bool remove_obstacle(Node &node);

  /// The two counts are changed under `lock_`.
  std::atomic<std::size_t> open_count_{0};
  std::atomic<std::size_t> ready_count_{0};
  Notifier last_child_removed_;
  /// Guards everything below.
  SpinLock lock_;
  std::uint64_t last_serial_ = 0;
  absl::btree_set<std::uint64_t> open_serials_;
  absl::btree_map<const void *, Children> children_;
  absl::btree_map<std::pair<const void *, Address>, Record> records_;
};

} // namespace ferry
