// Graphs that are chains of kernels. To launch one is to launch each of its kernels.
#include "test/fake_cuda/machine.h"

#include <list>

#undef cuGraphAddKernelNode
#undef cuGraphExecKernelNodeSetParams

struct CUgraphNode_st { // NOLINT(readability-identifier-naming): CUDA's name
  CUDA_KERNEL_NODE_PARAMS_v1 kernel;
  std::vector<std::byte> arguments;
};
struct CUgraph_st { // NOLINT(readability-identifier-naming): CUDA's name
  std::list<CUgraphNode_st> nodes;
};
struct CUgraphExec_st { // NOLINT(readability-identifier-naming): CUDA's name
  std::vector<std::pair<CUgraphNode, CUgraphNode_st>> nodes;
};

using namespace fake_cuda;

namespace {

CUgraphNode_st read_node(const CUDA_KERNEL_NODE_PARAMS_v1 &kernel) {
  require(kernel.kernelParams == nullptr && kernel.extra != nullptr, CUDA_ERROR_NOT_SUPPORTED);
  const auto *arguments = static_cast<const std::byte *>(kernel.extra[1]);
  return {kernel, {arguments, arguments + *static_cast<const std::size_t *>(kernel.extra[3])}};
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-identifier-naming)
#pragma GCC visibility push(default)

CUresult cuGraphCreate(CUgraph *graph, unsigned /*flags*/) {
  return call(__func__, [&] { *graph = new CUgraph_st; });
}

CUresult cuGraphDestroy(CUgraph graph) {
  return call(__func__, [&] { delete graph; });
}

extern "C" CUresult cuGraphAddKernelNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *earlier,
                                         std::size_t count, const CUDA_KERNEL_NODE_PARAMS_v1 *kernel) {
  return call(__func__, [&] {
    require(graph->nodes.empty() ? count == 0 : count == 1 && *earlier == &graph->nodes.back(),
            CUDA_ERROR_NOT_SUPPORTED);
    *node = &graph->nodes.emplace_back(read_node(*kernel));
  });
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph, unsigned long long /*flags*/) {
  return call(__func__, [&] {
    *executable = new CUgraphExec_st;
    for (CUgraphNode_st &node : graph->nodes)
      (*executable)->nodes.emplace_back(&node, node);
  });
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  return call(__func__, [&] { delete executable; });
}

extern "C" CUresult cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                                   const CUDA_KERNEL_NODE_PARAMS_v1 *kernel) {
  return call(__func__, [&] {
    for (auto &[original, copy] : executable->nodes)
      if (original == node)
        copy = read_node(*kernel);
  });
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  CUresult result = call(__func__, [] {});
  for (auto &[original, node] : executable->nodes) {
    const CUDA_KERNEL_NODE_PARAMS_v1 &kernel = node.kernel;
    std::size_t size = node.arguments.size();
    std::array<void *, 5> extra{CU_LAUNCH_PARAM_BUFFER_POINTER, node.arguments.data(),
                                CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
    if (result == CUDA_SUCCESS)
      result = cuLaunchKernel(kernel.func, kernel.gridDimX, kernel.gridDimY, kernel.gridDimZ,
                              kernel.blockDimX, kernel.blockDimY, kernel.blockDimZ, kernel.sharedMemBytes,
                              stream, nullptr, extra.data());
  }
  return result;
}

#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-identifier-naming)
