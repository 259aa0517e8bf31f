#pragma once

#include "support/base/error.h"
#include "support/base/no_copy.h"

#include <pthread.h>

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace ferry {

/// Lends each thread an object of its own on first use, and takes it back for reuse when the thread exits.
/// The objects live as long as the lender.
///
/// It uses a pthread key, not `thread_local`: keys are cleaned up after all C++ thread-local destructors,
/// and never for the main thread, so the program's own destructors can still use their object.
template <class T> class PerThread {
public:
  /// Dropping a loan returns its object to the lender.
  struct Slot {
    PerThread *lender;
    std::unique_ptr<T> object;
  };
  struct Return {
    void operator()(Slot *slot) const { take_back(slot); }
  };
  using Loan = std::unique_ptr<Slot, Return>;

  explicit PerThread(std::function<std::unique_ptr<T>()> make) : make_(std::move(make)) {
    if (pthread_key_create(&key_, take_back) != 0)
      fail("the process has no thread-specific key left");
  }
  FERRY_NO_COPY(PerThread);
  ~PerThread() { pthread_key_delete(key_); }

  T &mine() {
    auto *slot = static_cast<Slot *>(pthread_getspecific(key_));
    return *(slot != nullptr ? slot : lend())->object;
  }

  /// An object that belongs to no thread until the loan ends.
  Loan borrow() { return Loan(take()); }

  /// Visits every object, also those that other threads are using.
  template <class Visit> void for_each(Visit visit) const {
    const std::lock_guard lock(mutex_);
    for (const auto &slot : all_)
      visit(*slot->object);
  }

  /// How many objects have been made.
  std::size_t size() const {
    const std::lock_guard lock(mutex_);
    return all_.size();
  }

private:
  Slot *lend() {
    Slot *slot = take();
    pthread_setspecific(key_, slot);
    return slot;
  }

  Slot *take() {
    Slot *slot = nullptr;
    std::unique_lock lock(mutex_);
    if (idle_.empty()) {
      lock.unlock();
      auto made = std::make_unique<Slot>(Slot{this, make_()});
      lock.lock();
      idle_.reserve(2 * all_.size() + 1); // so that take_back cannot fail
      slot = all_.emplace_back(std::move(made)).get();
    } else {
      slot = idle_.back();
      idle_.pop_back();
    }
    return slot;
  }

  static void take_back(void *lent) {
    auto *slot = static_cast<Slot *>(lent);
    const std::lock_guard lock(slot->lender->mutex_);
    slot->lender->idle_.push_back(slot);
  }

  std::function<std::unique_ptr<T>()> make_;
  pthread_key_t key_{};
  mutable std::mutex mutex_;
  std::vector<std::unique_ptr<Slot>> all_; // guarded by mutex_
  std::vector<Slot *> idle_;               // guarded by mutex_
};

} // namespace ferry
