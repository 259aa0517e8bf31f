// The event pool, the collector, and work streams with their lending to threads.
#include "plugin/device.h"
#include "plugin/drivers/platforms.h"
#include "test/unit/fixtures.h"

#include <latch>

namespace ferry::test {
namespace {

struct CountedStep final : FinishStep {
  void finish(std::exception_ptr error) noexcept override {
    failure = error;
    ++runs;
    if (then)
      then();
  }

  std::atomic<int> runs{0};
  std::exception_ptr failure;
  std::function<void()> then;
};

class CollectorTest : public testing::Test {
protected:
  ManualEvent &defer(CountedStep &step) {
    EventPool::Loan loan = events.record(*stream);
    auto &event = static_cast<ManualEvent &>(*loan);
    collector.defer(std::move(loan), step);
    return event;
  }

  ScriptedContext context;
  std::unique_ptr<Stream> stream = context.create_stream();
  EventPool events{context};
  Collector collector{2};
  CountedStep first;
  CountedStep second;
};

TEST_F(CollectorTest, EventsAreReusedButNeverShared) {
  for (int round = 0; round < 10; ++round) {
    const EventPool::Loan one = events.record(*stream);
    const EventPool::Loan other = events.record(*stream);
    EXPECT_NE(one.get(), other.get());
  }
  EXPECT_EQ(events.size(), 2U);
}

TEST_F(CollectorTest, RunsAStepOnceItsEventHasPassed) {
  ManualEvent &slow = defer(first);
  ManualEvent &quick = defer(second);
  EXPECT_FALSE(collector.reap_one());
  quick.over = true;
  EXPECT_TRUE(collector.reap_one());
  EXPECT_FALSE(collector.reap_one());
  EXPECT_EQ(first.runs, 0);
  EXPECT_EQ(second.runs, 1);
  slow.over = true;
  EXPECT_TRUE(collector.reap_one());
  EXPECT_EQ(first.runs, 1);
  EXPECT_FALSE(first.failure);
  EXPECT_EQ(collector.outstanding(), 0U);
}

TEST_F(CollectorTest, RunsTheOldestFirst) {
  defer(first).over = true;
  defer(second).over = true;
  collector.reap_one();
  EXPECT_EQ(first.runs, 1);
  EXPECT_EQ(second.runs, 0);
}

TEST_F(CollectorTest, HandsAFailureToTheStep) {
  defer(first).failed = true;
  collector.drain();
  ASSERT_TRUE(first.failure);
  EXPECT_TRUE(fails_with("the device has failed", [&] { std::rethrow_exception(first.failure); }));
}

TEST_F(CollectorTest, AStepMayDeferItselfAgain) {
  first.then = [&] {
    if (first.runs < 3)
      defer(first).over = true;
  };
  defer(first).over = true;
  collector.drain();
  EXPECT_EQ(first.runs, 3);
}

TEST_F(CollectorTest, ARunningStepIsOutstandingButBlocksNoOtherReaper) {
  std::latch started(1);
  std::latch may_end(1);
  first.then = [&] {
    started.count_down();
    may_end.wait();
  };
  defer(first).over = true;
  std::thread reaper([&] { collector.reap_one(); });
  started.wait();
  defer(second).over = true;
  EXPECT_TRUE(collector.reap_one());
  EXPECT_EQ(collector.outstanding(), 1U);
  may_end.count_down();
  reaper.join();
}

TEST_F(CollectorTest, ManyThreadsRunEachStepOnceWithBoundedEvents) {
  constexpr std::size_t threads = 4;
  constexpr std::size_t each = 500;
  std::vector<CountedStep> steps(threads * each);
  in_parallel(threads, [&](std::size_t thread) {
    for (CountedStep &step : std::span(steps).subspan(thread * each, each)) {
      collector.reap_until([&] { return collector.outstanding() < 2; });
      defer(step).over = true;
    }
  });
  collector.drain();
  for (const CountedStep &step : steps)
    ASSERT_EQ(step.runs, 1);
  EXPECT_LE(events.size(), 2 + threads);
}

TEST(PerThread, LendsEachLiveThreadItsOwnAndReusesThoseOfTheDead) {
  PerThread<int> objects([] { return std::make_unique<int>(0); });
  std::latch all_alive(3);
  in_parallel(3, [&](std::size_t /*thread*/) {
    ++objects.mine();
    all_alive.arrive_and_wait();
    EXPECT_EQ(objects.mine(), 1);
  });
  for (int round = 0; round < 10; ++round)
    std::thread([&] { objects.mine(); }).join();
  EXPECT_EQ(objects.size(), 3U);
}

TEST(PerThread, ABorrowedObjectIsNobodysUntilItsLoanEnds) {
  PerThread<int> objects([] { return std::make_unique<int>(0); });
  auto loan = objects.borrow();
  const int *first = loan->object.get();
  EXPECT_NE(&objects.mine(), first);
  loan.reset();
  std::thread([&] { EXPECT_EQ(&objects.mine(), first); }).join();
}

TEST(PerThread, ThreadLocalDestructorsStillHaveTheirObject) {
  PerThread<int> objects([] { return std::make_unique<int>(0); });
  int seen = 0;
  std::thread([&] {
    thread_local const std::shared_ptr<void> at_exit(nullptr, [&](void *) { seen = objects.mine(); });
    objects.mine() = 7;
  }).join();
  EXPECT_EQ(seen, 7);
}

class WorkStreamTest : public testing::Test {
protected:
  std::unique_ptr<Driver> driver = open_cpu_driver(1);
  Device device{*driver, 0};
  WorkStream work_stream{device.context(), device.memory()};
  WorkStream other{device.context(), device.memory()};
};

TEST_F(WorkStreamTest, StagingIsHandedOutOnceUntilTheWorkStreamHasFinished) {
  const Address first = work_stream.take_staging(1);
  const Address second = work_stream.take_staging(300);
  EXPECT_GT(second, first);
  EXPECT_EQ(second % 256, 0U);
  EXPECT_GE(work_stream.take_staging(1), second + 300);
  EXPECT_EQ(work_stream.take_staging(WorkStream::staging_size), 0U);
  work_stream.synchronize();
  EXPECT_EQ(work_stream.take_staging(WorkStream::staging_size), first);
  EXPECT_EQ(work_stream.take_staging(1), 0U);
}

TEST_F(WorkStreamTest, ScratchIsSetUpOnlyWhenItGrows) {
  int set_ups = 0;
  const auto count = [&](Range /*scratch*/) { ++set_ups; };
  const Range small = work_stream.scratch(1000, count);
  EXPECT_EQ(work_stream.scratch(10, count), small);
  EXPECT_EQ(set_ups, 1);
  EXPECT_GE(work_stream.scratch(5000, count).size, 5000U);
  EXPECT_EQ(set_ups, 2);
}

TEST_F(WorkStreamTest, ATicketWithNoUploadIsFinishedOncePublished) {
  EXPECT_TRUE(UploadTicket{}.is_finished());
  const UploadTicket upload_ticket = work_stream.next_upload_ticket();
  EXPECT_FALSE(upload_ticket.is_submitted());
  work_stream.publish_uploads();
  EXPECT_TRUE(upload_ticket.is_finished());
  EXPECT_FALSE(work_stream.next_upload_ticket().is_submitted());
  other.await(upload_ticket);
  EXPECT_FALSE(other.busy());
}

TEST_F(WorkStreamTest, AnotherWorkStreamWaitsForAnUploadOnTheDevice) {
  static std::atomic<bool> open;
  open = false;
  const auto gate = +[] { open.wait(false); };
  std::uint8_t uploaded = 0;
  std::uint8_t seen = 0;
  const UploadTicket upload_ticket = work_stream.next_upload_ticket();
  std::thread reader([&] {
    other.await(upload_ticket);
    other.stream().copy({address_of(&seen), address_of(&uploaded), 1});
  });
  work_stream.stream().launch({reinterpret_cast<void *>(gate)}, {}, {});
  work_stream.stream().fill({address_of(&uploaded), 1}, 7);
  work_stream.publish_uploads();
  reader.join();
  EXPECT_FALSE(upload_ticket.is_finished());
  open = true;
  open.notify_all();
  other.synchronize();
  EXPECT_EQ(seen, 7);
  work_stream.synchronize();
  EXPECT_TRUE(upload_ticket.is_finished());
}

} // namespace
} // namespace ferry::test
