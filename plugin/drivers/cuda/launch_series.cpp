#include "plugin/drivers/cuda/launch_series.h"

#include "plugin/drivers/cuda/cuda_module.h"

#include <absl/cleanup/cleanup.h>

namespace ferry::cuda {
namespace {

constexpr std::size_t shortest_graph = 3;
constexpr std::size_t most_graphs = 256;
/// To build a graph takes about as long as launching its kernels twice.
constexpr unsigned sightings_before_building = 2;

} // namespace

LaunchSeries::Graph::~Graph() {
  if (executable_ != nullptr)
    api_.cuGraphExecDestroy(executable_);
  if (graph_ != nullptr)
    api_.cuGraphDestroy(graph_);
}

template <class Use>
CUresult LaunchSeries::Graph::with_node(const Shape &shape, std::span<std::uint64_t> arguments, Use use) {
  std::size_t size = arguments.size_bytes();
  std::array<void *, 5> extra{CU_LAUNCH_PARAM_BUFFER_POINTER, arguments.data(), CU_LAUNCH_PARAM_BUFFER_SIZE,
                              &size, CU_LAUNCH_PARAM_END};
  const CUDA_KERNEL_NODE_PARAMS_v1 node{static_cast<CUfunction>(shape.function),
                                        shape.blocks[0],
                                        shape.blocks[1],
                                        shape.blocks[2],
                                        shape.threads[0],
                                        shape.threads[1],
                                        shape.threads[2],
                                        shape.shared_bytes,
                                        nullptr,
                                        size != 0 ? extra.data() : nullptr};
  return use(&node);
}

bool LaunchSeries::Graph::build(std::span<const Shape> shapes, std::span<std::uint64_t> arguments) {
  arguments_.assign(arguments.begin(), arguments.end());
  if (api_.cuGraphCreate(&graph_, 0) != CUDA_SUCCESS)
    return false;
  for (const Shape &shape : shapes) {
    CUgraphNode added = nullptr;
    const auto add = [&](const CUDA_KERNEL_NODE_PARAMS_v1 *node) {
      return api_.cuGraphAddKernelNode(&added, graph_, nodes_.empty() ? nullptr : &nodes_.back(),
                                       nodes_.empty() ? 0 : 1, node);
    };
    if (with_node(shape, arguments.first(shape.argument_count), add) != CUDA_SUCCESS)
      return false;
    nodes_.push_back(added);
    arguments = arguments.subspan(shape.argument_count);
  }
  return api_.cuGraphInstantiateWithFlags(&executable_, graph_, 0) == CUDA_SUCCESS;
}

bool LaunchSeries::Graph::launch(std::span<const Shape> shapes, std::span<std::uint64_t> arguments,
                                 CUstream stream) {
  // A graph that the driver has refused, as for lack of memory, is not tried again.
  if (executable_ == nullptr && (sightings_++ != sightings_before_building || !build(shapes, arguments)))
    return false;
  std::span known(arguments_);
  for (std::size_t index = 0; index < shapes.size(); ++index) {
    const std::span wanted = arguments.first(shapes[index].argument_count);
    const auto update = [&](const CUDA_KERNEL_NODE_PARAMS_v1 *node) {
      return api_.cuGraphExecKernelNodeSetParams(executable_, nodes_[index], node);
    };
    if (!std::ranges::equal(wanted, known.first(wanted.size()))) {
      api_.check(with_node(shapes[index], wanted, update), "changing a kernel's arguments in a graph");
      std::ranges::copy(wanted, known.begin());
    }
    arguments = arguments.subspan(wanted.size());
    known = known.subspan(wanted.size());
  }
  api_.check(api_.cuGraphLaunch(executable_, stream), "launching a graph of kernels");
  return true;
}

bool LaunchSeries::hold(const Function &function, const Grid &grid,
                        std::span<const std::uint64_t> arguments) {
  const std::lock_guard lock(mutex_);
  // Another kernel may since have got an unloaded one's handle.
  if (const std::uint64_t unloads = count_unloaded_modules();
      std::exchange(unloads_seen_, unloads) != unloads) {
    launched_.clear();
    graphs_.clear();
  }
  Shape shape{function.handle,
              grid.threads,
              grid.shared_bytes,
              {1, grid.blocks[1], grid.blocks[2]},
              arguments.size()};
  if (launched_.insert(shape).second)
    return false;
  shape.blocks = grid.blocks;
  shapes_.push_back(shape);
  arguments_.insert(arguments_.end(), arguments.begin(), arguments.end());
  has_held_.store(true, std::memory_order_release);
  return true;
}

void LaunchSeries::submit_held() {
  const std::lock_guard lock(mutex_);
  const absl::Cleanup forget = [this] {
    shapes_.clear();
    arguments_.clear();
    has_held_.store(false, std::memory_order_release);
  };
  if (graphs_.size() == most_graphs)
    graphs_.clear();
  if (shapes_.size() >= shortest_graph &&
      graphs_.try_emplace(shapes_, gpu_.api).first->second.launch(shapes_, arguments_, stream_))
    return;
  std::span rest(arguments_);
  for (const Shape &shape : shapes_) {
    launch_function(gpu_, stream_, {shape.function}, {shape.blocks, shape.threads, shape.shared_bytes},
                    std::as_bytes(rest.first(shape.argument_count)));
    rest = rest.subspan(shape.argument_count);
  }
}

} // namespace ferry::cuda
