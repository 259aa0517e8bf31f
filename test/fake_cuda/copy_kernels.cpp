// Does on the host what plugin/drivers/common/copy_kernels/copy_kernels.gpu.cpp does on a GPU.
#include "plugin/drivers/common/copy_kernels/kernel_arguments.h"
#include "test/fake_cuda/machine.h"

#include <atomic>
#include <span>

namespace fake_cuda {
namespace {

using namespace ferry;

template <class Arguments> Arguments arguments_of(const Launch &launch) {
  // The kernels work out their thread's index from this block size.
  if (launch.block != std::array{copy_block_threads, 1U, 1U} || launch.parameters.size() != sizeof(Arguments))
    std::abort();
  Arguments arguments;
  std::memcpy(&arguments, launch.parameters.data(), sizeof arguments);
  return arguments;
}

void move(CUdeviceptr to, CUdeviceptr from, std::size_t size) {
  void *destination = reach(to, size);
  const void *source = reach(from, size);
  if (destination != nullptr && source != nullptr)
    std::memcpy(destination, source, size);
}

template <unsigned Capacity> bool copy_runs(const Launch &launch) {
  const auto list = arguments_of<RunList<Capacity>>(launch);
  if (launch.grid[1] > Capacity)
    std::abort();
  for (unsigned row = 0; row < launch.grid[1]; ++row)
    move(list.runs[row].to, list.runs[row].from, list.runs[row].size);
  return true;
}

bool copy_and_signal(const Launch &launch) {
  const auto work = arguments_of<SignallingWork>(launch);
  if (launch.grid != std::array{1U, 1U, 1U} || work.count > few_runs)
    std::abort();
  for (const CopyRun &run : std::span(work.list.runs, work.count))
    move(run.to, run.from, run.size);
  if (void *flag = reach(work.flag, sizeof work.serial))
    std::atomic_ref(*static_cast<unsigned *>(flag)).store(work.serial);
  return true;
}

bool copy_strided(const Launch &launch) {
  const auto work = arguments_of<StridedWork>(launch);
  for (std::size_t unit = work.first_unit; unit < work.first_unit + work.units; ++unit) {
    const std::size_t in_row = unit % work.row_units * work.unit_bytes;
    CUdeviceptr to = work.copy.to + in_row;
    CUdeviceptr from = work.copy.from + in_row;
    for (std::size_t axis = 0, row = unit / work.row_units; axis < work.copy.rank; ++axis) {
      const auto [count, to_stride, from_stride] = work.copy.axes[axis];
      to += row % count * to_stride;
      from += row % count * from_stride;
      row /= count;
    }
    if ((to | from) % work.unit_bytes != 0)
      machine().working->sticky = CUDA_ERROR_MISALIGNED_ADDRESS;
    move(to, from, work.unit_bytes);
  }
  return true;
}

} // namespace

std::map<std::string, Emulation> copy_kernel_emulations() {
  return {{"ferry_copy_few", copy_runs<few_runs>},
          {"ferry_copy_many", copy_runs<many_runs>},
          {"ferry_copy_and_signal", copy_and_signal},
          {"ferry_copy_strided", copy_strided}};
}

} // namespace fake_cuda
