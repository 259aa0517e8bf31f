// Entry points that exist so that a program which names them starts, and learns why they do not work.
#include "include/contract/layouts.h"
#include "support/base/error.h"

namespace ferry::abi {
namespace {

int refuse_record_replay() {
  print_error(
      "LLVM's routines for record and replay are not supported; use 'ferry run --record' and 'ferry replay'");
  return -1;
}

[[noreturn]] void refuse_interop() {
  die("the program uses the OpenMP 6.0 form of the interop construct, which is not supported");
}

[[noreturn]] void refuse_cuda_launch() {
  die("launching CUDA kernels through the offload library (-foffload-via-llvm) is not supported");
}

[[noreturn]] void refuse_old_launch() {
  die("the program launches its kernels as clang 14 and earlier did, which is not supported; rebuild it");
}

} // namespace

FERRY_EXPORT int __tgt_activate_record_replay() noexcept { return refuse_record_replay(); }
FERRY_EXPORT int __tgt_target_kernel_replay() noexcept { return refuse_record_replay(); }

FERRY_EXPORT void __tgt_interop_get() noexcept { refuse_interop(); }
FERRY_EXPORT void __tgt_interop_use60() noexcept { refuse_interop(); }
FERRY_EXPORT void __tgt_interop_release() noexcept { refuse_interop(); }
FERRY_EXPORT void ompx_interop_add_completion_callback() noexcept { refuse_interop(); }

FERRY_EXPORT void llvmLaunchKernel() noexcept { refuse_cuda_launch(); }
FERRY_EXPORT void __llvmPushCallConfiguration() noexcept { refuse_cuda_launch(); }
FERRY_EXPORT void __llvmPopCallConfiguration() noexcept { refuse_cuda_launch(); }

#define FERRY_OLD_LAUNCH_FORMS(name)                                                                         \
  FERRY_EXPORT void name() noexcept { refuse_old_launch(); }                                                 \
  FERRY_EXPORT void name##_mapper() noexcept { refuse_old_launch(); }

FERRY_OLD_LAUNCH_FORMS(__tgt_target)
FERRY_OLD_LAUNCH_FORMS(__tgt_target_nowait)
FERRY_OLD_LAUNCH_FORMS(__tgt_target_teams)
FERRY_OLD_LAUNCH_FORMS(__tgt_target_teams_nowait)
FERRY_OLD_LAUNCH_FORMS(__kmpc_push_target_tripcount)

} // namespace ferry::abi
