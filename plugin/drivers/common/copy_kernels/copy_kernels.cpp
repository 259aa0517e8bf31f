#include "plugin/drivers/common/copy_kernels/copy_kernels.h"

#include "plugin/drivers/common/copy_kernels/kernel_arguments.h"
#include "plugin/images/image_format.h"

/// From copy_images.S: a cubin for each GPU generation, then the PTX, then an empty entry.
struct EmbeddedImage {
  const std::byte *data;
  std::size_t size;
};
extern "C" const EmbeddedImage ferry_copy_images[]; // NOLINT(modernize-avoid-c-arrays)

namespace ferry {
namespace {

constexpr std::size_t widest_unit = 16;

Bytes portable_image() {
  const EmbeddedImage *image = ferry_copy_images;
  while (image[1].size != 0)
    ++image;
  return {image->data, image->size};
}

std::size_t widest_common_unit(const StridedCopy &copy, Range window) {
  std::size_t bits = widest_unit | copy.to | copy.from | copy.row_bytes | window.begin | window.size;
  for (const StridedCopy::Axis &axis : std::span(copy.axes, copy.rank))
    bits |= axis.to_stride | axis.from_stride;
  return bits & -bits;
}

Grid copy_grid(std::size_t units, std::size_t max_blocks, std::size_t rows) {
  const std::size_t blocks = std::clamp<std::size_t>(divide_up(units, copy_block_threads), 1, max_blocks);
  return {{static_cast<std::uint32_t>(blocks), static_cast<std::uint32_t>(rows), 1},
          {copy_block_threads, 1, 1}};
}

} // namespace

CopyKernels::CopyKernels(Loader loader, const DeviceInfo &info)
    : loader_(std::move(loader)),
      max_blocks_(std::size_t{info.multiprocessors} * info.threads_per_multiprocessor / copy_block_threads) {
  for (const EmbeddedImage *image = ferry_copy_images; image[1].size != 0; ++image)
    if (const Bytes cubin{image->data, image->size}; identify_image(cubin).runs_on(info))
      try {
        ensure_loaded(cubin);
      } catch (const Error &) {
        // A driver that is older than the toolkit refuses its cubins.
        ensure_loaded();
      }
}

void CopyKernels::load(Bytes image) {
  module_ = loader_(image);
  few_ = module_->find_function("ferry_copy_few").value();
  many_ = module_->find_function("ferry_copy_many").value();
  signalling_ = module_->find_function("ferry_copy_and_signal").value();
  strided_ = module_->find_function("ferry_copy_strided").value();
}

void CopyKernels::ensure_loaded(Bytes image) {
  if (is_loaded_.load(std::memory_order_acquire))
    return;
  const std::lock_guard lock(loading_);
  if (!is_loaded_)
    load(image.empty() ? portable_image() : image);
  is_loaded_ = true;
}

template <unsigned Capacity>
void CopyKernels::launch_runs(const Function &kernel, KernelLauncher &queue, std::span<const CopyRun> runs) {
  RunList<Capacity> list;
  std::ranges::copy(runs, list.runs);
  const std::size_t longest = std::ranges::max(runs, {}, &CopyRun::size).size;
  queue.launch_packed(kernel, copy_grid(divide_up(longest, widest_unit), max_blocks_, runs.size()),
                      std::as_bytes(std::span(&list, 1)));
}

void CopyKernels::copy_runs(KernelLauncher &queue, std::span<const CopyRun> runs) {
  ensure_loaded();
  while (runs.size() > few_runs) {
    const std::size_t count = std::min<std::size_t>(runs.size(), many_runs);
    launch_runs<many_runs>(many_, queue, runs.first(count));
    runs = runs.subspan(count);
  }
  if (!runs.empty())
    launch_runs<few_runs>(few_, queue, runs);
}

void CopyKernels::copy_and_signal(KernelLauncher &queue, std::span<const CopyRun> runs, Address flag,
                                  std::uint32_t serial) {
  ensure_loaded();
  SignallingWork work{flag, serial, static_cast<unsigned>(runs.size())};
  std::ranges::copy(runs, work.list.runs);
  queue.launch_packed(signalling_, copy_grid(1, 1, 1), std::as_bytes(std::span(&work, 1)));
}

void CopyKernels::copy_strided(KernelLauncher &queue, const StridedCopy &copy, Range window) {
  ensure_loaded();
  const std::size_t unit = widest_common_unit(copy, window);
  const StridedWork work{window.begin / unit, window.size / unit, copy.row_bytes / unit, unit, copy};
  queue.launch_packed(strided_, copy_grid(work.units, max_blocks_, 1), std::as_bytes(std::span(&work, 1)));
}

} // namespace ferry
