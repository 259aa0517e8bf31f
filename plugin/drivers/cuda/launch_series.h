#pragma once

#include "plugin/drivers/cuda/cuda_api.h"

#include <map>
#include <mutex>
#include <set>

namespace ferry::cuda {

/// Holds a stream's launches back, and submits a series that it has seen before as a CUDA graph. That costs
/// the host about as much as one launch, and shortens the gaps between the kernels. A graph serves the same
/// kernels on the same grids, and gets the arguments that have changed. Thread-safe.
class LaunchSeries {
public:
  LaunchSeries(const Gpu &gpu, CUstream stream) : gpu_(gpu), stream_(stream) {}

  /// False for a kernel's first launch with such a block, so that the caller makes it and gets its error.
  bool hold(const Function &function, const Grid &grid, std::span<const std::uint64_t> arguments);
  /// The caller has made the context current.
  void submit() {
    if (has_held_.load(std::memory_order_acquire))
      submit_held();
  }

private:
  struct Shape {
    void *function;
    std::array<std::uint32_t, 3> threads;
    std::uint32_t shared_bytes;
    std::array<std::uint32_t, 3> blocks;
    std::size_t argument_count;

    auto operator<=>(const Shape &) const = default;
  };

  class Graph {
  public:
    explicit Graph(const Api &api) : api_(api) {}
    FERRY_NO_COPY(Graph);
    ~Graph();

    /// False if the caller is to launch the kernels itself.
    bool launch(std::span<const Shape> shapes, std::span<std::uint64_t> arguments, CUstream stream);

  private:
    bool build(std::span<const Shape> shapes, std::span<std::uint64_t> arguments);
    template <class Use>
    static CUresult with_node(const Shape &shape, std::span<std::uint64_t> arguments, Use use);

    const Api &api_;
    unsigned sightings_ = 0;
    CUgraph graph_ = nullptr;
    CUgraphExec executable_ = nullptr;
    std::vector<CUgraphNode> nodes_;
    /// Those that the nodes have now.
    std::vector<std::uint64_t> arguments_;
  };

  void submit_held();

  const Gpu &gpu_;
  CUstream stream_;
  std::atomic<bool> has_held_{false}; // changed under mutex_
  /// Guards everything below.
  std::mutex mutex_;
  std::vector<Shape> shapes_;
  std::vector<std::uint64_t> arguments_;
  /// With one block, as the grid's length is never a reason to refuse a launch.
  std::set<Shape> launched_;
  std::map<std::vector<Shape>, Graph> graphs_;
  std::uint64_t unloads_seen_ = 0;
};

} // namespace ferry::cuda
