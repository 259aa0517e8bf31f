// Kernels for the copies that the copy engines do badly: scattered small runs, and strides. They read and
// write pinned host memory directly. Compiled for the GPU, and embedded in the library.
#include "plugin/drivers/common/copy_kernels/kernel_arguments.h"

using namespace ferry;

namespace {

using Size = unsigned long;
using Wide = unsigned __attribute__((ext_vector_type(4)));

Size thread_index() {
  return Size{static_cast<unsigned>(__nvvm_read_ptx_sreg_ctaid_x())} * copy_block_threads +
         __nvvm_read_ptx_sreg_tid_x();
}
Size thread_count() {
  return Size{static_cast<unsigned>(__nvvm_read_ptx_sreg_nctaid_x())} * copy_block_threads;
}

template <class Unit> void move(Size to, Size from) {
  *reinterpret_cast<Unit *>(to) = *reinterpret_cast<const Unit *>(from);
}

template <class Unit> void move_range(const CopyRun &run, Size begin, Size end) {
  for (Size at = begin + thread_index() * sizeof(Unit); at < end; at += thread_count() * sizeof(Unit))
    move<Unit>(run.to + at, run.from + at);
}

void copy_run(const CopyRun run) {
  const bool congruent = (run.to - run.from) % sizeof(Wide) == 0;
  const Size to_boundary = -run.to % sizeof(Wide);
  const Size head = congruent && to_boundary < run.size ? to_boundary : run.size;
  const Size tail = run.size - (run.size - head) % sizeof(Wide);
  move_range<Wide>(run, head, tail);
  move_range<char>(run, 0, head);
  move_range<char>(run, tail, run.size);
}

} // namespace

extern "C" [[clang::nvptx_kernel]] void ferry_copy_few(const RunList<few_runs> list) {
  copy_run(list.runs[__nvvm_read_ptx_sreg_ctaid_y()]);
}

extern "C" [[clang::nvptx_kernel]] void ferry_copy_many(const RunList<many_runs> list) {
  copy_run(list.runs[__nvvm_read_ptx_sreg_ctaid_y()]);
}

extern "C" [[clang::nvptx_kernel]] void ferry_copy_and_signal(const SignallingWork work) {
  for (unsigned index = 0; index < work.count; ++index)
    copy_run(work.list.runs[index]);
  __syncthreads();
  if (thread_index() != 0)
    return;
  __nvvm_membar_sys();
  *reinterpret_cast<volatile unsigned *>(work.flag) = work.serial;
}

extern "C" [[clang::nvptx_kernel]] void ferry_copy_strided(const StridedWork work) {
  for (Size i = thread_index(); i < work.units; i += thread_count()) {
    const Size unit = work.first_unit + i;
    const Size in_row = unit % work.row_units * work.unit_bytes;
    Size to = work.copy.to + in_row;
    Size from = work.copy.from + in_row;
    for (Size axis = 0, row = unit / work.row_units; axis < work.copy.rank; ++axis) {
      const Size count = work.copy.axes[axis].count;
      const Size index = row % count;
      row /= count;
      to += index * work.copy.axes[axis].to_stride;
      from += index * work.copy.axes[axis].from_stride;
    }
    switch (work.unit_bytes) {
    case 16: move<Wide>(to, from); break;
    case 8: move<unsigned long>(to, from); break;
    case 4: move<unsigned>(to, from); break;
    case 2: move<unsigned short>(to, from); break;
    default: move<char>(to, from);
    }
  }
}
