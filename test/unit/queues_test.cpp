// Queues, the reclaimer that waits for them, and the graph of target tasks.
#include "plugin/streams/reclaimer.h"
#include "runtime/tasks/task_graph.h"
#include "test/unit/fixtures.h"

#include <list>
#include <thread>

namespace ferry::test {
namespace {

/// Its events pass only after `pass_all`.
class QueueTest : public testing::Test {
protected:
  struct NumberedStep final : FinishStep {
    NumberedStep(std::vector<int> &order, int own_number) : finished(order), number(own_number) {}
    void finish(std::exception_ptr /*failure*/) noexcept override { finished.push_back(number); }

    std::vector<int> &finished;
    int number;
  };

  Queue::Ticket push(Queue &queue) {
    return queue.push(steps.emplace_back(finished, static_cast<int>(steps.size())));
  }
  void pass_all() {
    for (ManualEvent *event : context.events)
      event->over = true;
    collector.drain();
  }

  ScriptedContext context;
  Memory memory{context, 0, {}};
  EventPool events{context};
  Collector collector{1};
  Queues queues{[this] { return std::make_unique<WorkStream>(context, memory); }, events, collector};
  Reclaimer reclaimer{memory, queues, collector};
  std::list<NumberedStep> steps;
  std::vector<int> finished;
};

TEST_F(QueueTest, OneMarkFinishesTheStepsBeforeItInOrder) {
  const Queue::Claim queue = queues.claim();
  const Queue::Ticket first = push(*queue);
  push(*queue);
  queue->mark(first);
  const Queue::Ticket unmarked = push(*queue);
  EXPECT_FALSE(collector.reap_one());
  pass_all();
  EXPECT_EQ(finished, (std::vector{0, 1}));
  EXPECT_FALSE(unmarked.is_finished());
  EXPECT_EQ(events.size(), 1U);
  queue->finish_all();
  EXPECT_TRUE(unmarked.is_finished());
}

TEST_F(QueueTest, NobodyWaitsForTheMemoryOfAnAttemptThatFailedOtherwise) {
  EXPECT_THROW(reclaimer.borrow([] { fail("the driver refuses"); }), Error);
  EXPECT_THROW(reclaimer.borrow([] { throw OutOfMemory("nothing is left"); }), OutOfMemory);
}

TEST_F(QueueTest, OnlyTheLastStepsSuccessorContinuesAQueue) {
  Queue::Claim claim = queues.claim();
  Queue &queue = *claim;
  const Queue::Ticket first = push(queue);
  const Queue::Ticket last = push(queue);
  EXPECT_FALSE(queue.claim_after(last));
  claim.reset();
  EXPECT_NE(queues.claim().get(), &queue);
  EXPECT_FALSE(queue.claim_after(first));
  EXPECT_TRUE(queue.claim_after(last));
  queues.mark_all();
  pass_all();
  EXPECT_EQ(queues.claim().get(), &queue);
}

TEST_F(QueueTest, StagingSpaceComesBackInTheOrderOfTheSteps) {
  constexpr std::size_t half = WorkStream::staging_size / 2;
  const Queue::Claim queue = queues.claim();
  const Address first = queue->work_stream().take_staging(half);
  queue->mark(push(*queue));
  EXPECT_EQ(queue->work_stream().take_staging(half), first + half);
  EXPECT_EQ(queue->work_stream().take_staging(1), 0U);
  pass_all();
  EXPECT_EQ(queue->work_stream().take_staging(half), first);
  EXPECT_EQ(queue->work_stream().take_staging(1), 0U);
}

TEST_F(QueueTest, AFreedBlockOutlastsTheQueuedWork) {
  const Address block = memory.allocate(MemoryKind::device, 100);
  push(*queues.claim());
  reclaimer.release(block, {}, nullptr);
  EXPECT_FALSE(memory.find(block));
  EXPECT_GT(memory.pool().usage().in_use, 0U);
  pass_all();
  reclaimer.borrow([&] { EXPECT_EQ(memory.pool().usage().in_use, 0U); });
}

TEST_F(QueueTest, AnAllocationWaitsForBorrowersButFailsWithoutThem) {
  context.capacity = 10 * mib;
  const auto borrow = [&] {
    Address address = 0;
    reclaimer.borrow([&] { address = memory.allocate(MemoryKind::device, 6 * mib); });
    return address;
  };
  in_parallel(4, [&](std::size_t /*thread*/) {
    const Address address = borrow();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    memory.release(address);
    reclaimer.settle();
  });
  borrow();
  reclaimer.settle();
  EXPECT_TRUE(fails_with("out of device memory", borrow));
}

using GraphNode = TaskGraph::Node;

bool conflict(const GraphNode &one, const GraphNode &other) {
  for (const auto [address, access] : one.dependences)
    for (const TaskGraph::Dependence &rival : other.dependences)
      if (address == rival.address && (access != rival.access || access == TaskGraph::Access::write))
        return one.parent == other.parent;
  return false;
}

/// Takes random tasks through their states in a random order.
TEST(TaskGraph, ATaskStartsAfterItsRivalsAreQueuedAndEndsAfterThem) {
  enum class State : std::uint8_t { absent, held, released, ready, queued, finished, removed };
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    Dice dice(seed);
    TaskGraph graph;
    std::array<GraphNode, 40> nodes;
    std::array<State, nodes.size()> states{};
    const auto advance = [&](const TaskGraph::Nodes &list, State state) {
      for (const GraphNode *node : list) {
        states.at(node - nodes.data()) = state;
        for (const GraphNode *earlier = nodes.data(); earlier != node; ++earlier) {
          const bool may_follow = state == State::ready && earlier->device == node->device;
          if (conflict(*earlier, *node)) {
            ASSERT_GE(states.at(earlier - nodes.data()), may_follow ? State::queued : State::removed) << seed;
          }
        }
      }
    };
    for (std::size_t turn = 0, added = 0; turn < 5000; ++turn) {
      const std::size_t index = dice.between(0, std::min(added, nodes.size() - 1));
      GraphNode &node = nodes.at(index);
      TaskGraph::Nodes ready;
      TaskGraph::Nodes ended;
      switch (State &state = states.at(index)) {
      case State::absent:
        node.parent = dice.one_in(5) ? &graph : nullptr;
        node.device = &states.at(dice.one_in(4) ? 1 : 0);
        for (Address address = 1; address <= 4; ++address)
          if (dice.one_in(3))
            node.dependences.push_back({address, static_cast<TaskGraph::Access>(dice.between(0, 2))});
        graph.add(node);
        state = State::held;
        ++added;
        break;
      case State::held:
        state = State::released;
        if (graph.release(node))
          ready.push_back(&node);
        break;
      case State::ready:
        state = State::queued;
        if (!dice.one_in(4))
          graph.note_queued(node, {}, ready);
        node.finish_part();
        if (node.finish_part())
          ended.push_back(&node);
        break;
      case State::finished:
        state = State::removed;
        graph.remove(node, ready, ended);
        break;
      default: break;
      }
      advance(ready, State::ready);
      advance(ended, State::finished);
    }
    EXPECT_TRUE(graph.is_empty()) << seed;
    EXPECT_EQ(std::ranges::count(states, State::removed), nodes.size()) << seed;
  }
}

} // namespace
} // namespace ferry::test
