#include "runtime/tasks/task_graph.h"

namespace ferry {
namespace {

bool writes_all_of(const TaskGraph::Node &writer, const TaskGraph::Node &other) {
  return std::ranges::all_of(other.dependences, [&](const TaskGraph::Dependence &dependence) {
    const auto *own =
        std::ranges::lower_bound(writer.dependences, dependence.address, {}, &TaskGraph::Dependence::address);
    return own != writer.dependences.end() && own->address == dependence.address &&
           own->access == TaskGraph::Access::write;
  });
}

} // namespace

void TaskGraph::add(Node &node) {
  const std::lock_guard lock(lock_);
  node.serial_ = ++last_serial_;
  open_serials_.insert(open_serials_.end(), node.serial_);
  ++open_count_;
  Children &siblings = children_[node.parent];
  ++siblings.open;
  ++siblings.held;
  for (auto [address, access] : node.dependences) {
    Record &record = records_[{node.parent, address}];
    // Each task of a group is linked to each of the group before. After a large one, the first stands for it.
    constexpr std::size_t largest_unjoined = 16;
    if (access != record.access && record.latest.size() > largest_unjoined)
      access = Access::write;
    if (access == Access::write || access != record.access) {
      record.access = access;
      std::swap(record.earlier, record.latest);
      record.latest.clear();
    }
    for (Node *predecessor : record.earlier)
      link(*predecessor, node);
    record.latest.insert(&node);
  }
}

void TaskGraph::link(Node &from, Node &to) {
  if (!from.successors_.empty() && from.successors_.back().to == &to)
    return;
  const bool is_satisfied = follow(from, to);
  from.successors_.push_back({&to, is_satisfied});
  if (!is_satisfied)
    ++to.obstacles_;
  ++to.open_predecessors_;
  ++to.unfinished_;
}

/// Lets `to` follow the queued work of `from` on the device, if it can. Returns whether it does.
bool TaskGraph::follow(const Node &from, Node &to) {
  if (!from.ticket_ || from.device != to.device || to.device == nullptr)
    return false;
  to.tickets.push_back(*from.ticket_);
  to.follows_foreign_work |=
      from.has_foreign_work || (from.follows_foreign_work && from.has_open_predecessors());
  return true;
}

bool TaskGraph::remove_obstacle(Node &node) {
  if (--node.obstacles_ != 0)
    return false;
  ++ready_count_;
  return true;
}

bool TaskGraph::release(Node &node) {
  const std::lock_guard lock(lock_);
  --children_[node.parent].held;
  return remove_obstacle(node);
}

bool TaskGraph::note_queued(Node &node, Queue::Ticket ticket, Nodes &ready) {
  const std::lock_guard lock(lock_);
  node.ticket_ = ticket;
  const std::size_t ready_before = ready.size();
  for (auto &[successor, is_satisfied] : node.successors_)
    if ((is_satisfied = follow(node, *successor)) && remove_obstacle(*successor))
      ready.push_back(successor);
  return node.successors_.size() == 1 && ready.size() != ready_before && writes_all_of(*ready.back(), node);
}

void TaskGraph::remove(Node &node, Nodes &ready, Nodes &finished) {
  std::unique_lock lock(lock_);
  for (const auto [successor, is_satisfied] : node.successors_) {
    --successor->open_predecessors_;
    if (!is_satisfied && remove_obstacle(*successor))
      ready.push_back(successor);
    if (successor->finish_part())
      finished.push_back(successor);
  }
  for (const Dependence &dependence : node.dependences) {
    const auto found = records_.find({node.parent, dependence.address});
    Record &record = found->second;
    record.earlier.erase(&node);
    record.latest.erase(&node);
    // A group completes only after the one before it.
    if (record.latest.empty())
      records_.erase(found);
  }
  open_serials_.erase(node.serial_);
  --ready_count_;
  --open_count_;
  const auto siblings = children_.find(node.parent);
  if (--siblings->second.open != 0)
    return;
  children_.erase(siblings);
  lock.unlock();
  last_child_removed_.notify();
}

void TaskGraph::await_children(const void *parent, Clock::time_point deadline) {
  const auto is_over = [&] { return children_of(parent).open == 0; };
  for (Clock::time_point now; !is_over() && (now = Clock::now()) < deadline;)
    last_child_removed_.sleep_unless(is_over, deadline - now);
}

TaskGraph::Children TaskGraph::children_of(const void *parent) {
  const std::lock_guard lock(lock_);
  const auto found = children_.find(parent);
  return found != children_.end() ? found->second : Children{};
}

bool TaskGraph::has_open_task_on(const void *parent, Address address) {
  const std::lock_guard lock(lock_);
  return records_.contains({parent, address});
}

std::uint64_t TaskGraph::last_serial() {
  const std::lock_guard lock(lock_);
  return last_serial_;
}

bool TaskGraph::is_complete_through(std::uint64_t serial) {
  const std::lock_guard lock(lock_);
  return open_serials_.empty() || *open_serials_.begin() > serial;
}

} // namespace ferry
