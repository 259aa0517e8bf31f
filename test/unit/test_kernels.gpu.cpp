// The kernels of the driver contract, compiled for each GPU and for the CPU device.
#ifdef __NVPTX__
#define KERNEL extern "C" [[clang::nvptx_kernel]] void
#define VARIABLE [[clang::address_space(1)]]
#else
#define KERNEL extern "C" void
#define VARIABLE
#endif

using Word = unsigned long;

Word VARIABLE answer = 42;

/// Has more arguments than x86-64 passes in registers, and shows their order.
KERNEL join_digits(Word *result, Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h) {
  *result = ((((((a * 10 + b) * 10 + c) * 10 + d) * 10 + e) * 10 + f) * 10 + g) * 10 + h;
}

#ifdef __NVPTX__
/// Gives up in the end: a driver call that waits for all kernels must fail a test, not hang the GPU.
KERNEL wait_for_flag(const volatile unsigned *flag) {
  constexpr Word most_cycles = 20'000'000'000;
  const Word start = __nvvm_read_ptx_sreg_clock64();
  while (*flag == 0 && __nvvm_read_ptx_sreg_clock64() - start < most_cycles) {
  }
}

KERNEL report_grid(unsigned *report) {
  report[0] = __nvvm_read_ptx_sreg_nctaid_x();
  report[1] = __nvvm_read_ptx_sreg_nctaid_y();
  report[2] = __nvvm_read_ptx_sreg_nctaid_z();
  report[3] = __nvvm_read_ptx_sreg_ntid_x();
  report[4] = __nvvm_read_ptx_sreg_ntid_y();
  report[5] = __nvvm_read_ptx_sreg_ntid_z();
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(report[6]));
}
#else
KERNEL wait_for_flag(const volatile unsigned *flag) {
  while (*flag == 0)
    __builtin_ia32_pause();
}
#endif
