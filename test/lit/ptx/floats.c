// Floating-point instructions: rounding modes, subnormals, NaNs, saturation and the 16-bit types.
// REQUIRES: gpu
// BUILD: %cc --no-cpu-image %s -o %t -lm
// RUN: %run 2>&1 | %check --implicit-check-not=wrong
#include "ptx.h"

#include <math.h>

enum { ONE = 0x3f800000, THREE = 0x40400000, TINY = 0x30000000, QUIET_NAN = 0x7fc00000 };

#pragma omp begin declare target
static void rounding(void) {
  EXPECT(ONE + 1, 32, "add.rp.f32 d32, a32, b32", ONE, TINY, 0);
  EXPECT(ONE - 1, 32, "sub.rz.f32 d32, a32, b32", ONE, TINY, 0);
  EXPECT(0x80000000, 32, "sub.rm.f32 d32, a32, b32", ONE, ONE, 0);
  EXPECT(ONE + 3, 32, "mul.rp.f32 d32, a32, a32", ONE + 1, 0, 0);
  EXPECT(0x28800000, 32, "fma.rn.f32 d32, a32, a32, c32", ONE + 1, 0, 0xbf800002);
  EXPECT(0x3eaaaaaa, 32, "div.rm.f32 d32, a32, b32", ONE, THREE, 0);
  EXPECT(0x3fd5555555555556, 64, "rcp.rp.f64 d64, a64", 0x4008000000000000, 0, 0);
  EXPECT(0x3ff6a09e667f3bcc, 64, "sqrt.rz.f64 d64, a64", 0x4000000000000000, 0, 0);
  EXPECT(0x80000000, 32, "mul.ftz.f32 d32, a32, b32", 0x80000005, THREE, 0);
  EXPECT(0x8000000f, 32, "mul.f32 d32, a32, b32", 0x80000005, THREE, 0);
  EXPECT(ONE, 32, "add.sat.f32 d32, a32, b32", ONE, ONE, 0);
  EXPECT(0, 32, "add.sat.f32 d32, a32, b32", QUIET_NAN, ONE, 0);
}

static void special_values(void) {
  EXPECT(ONE, 32, "min.f32 d32, a32, b32", QUIET_NAN, ONE, 0);
  EXPECT(0x80000000, 32, "min.f32 d32, a32, b32", 0, 0x80000000, 0);
  EXPECT(1, 32, "max.NaN.f32 d32, a32, b32; testp.notanumber.f32 p, d32; selp.b32 d32, 1, 0, p", QUIET_NAN,
         ONE, 0);
  EXPECT(0xc0400000, 32, "copysign.f32 d32, a32, b32", 0x80000000, THREE, 0);
  EXPECT(0, 32, "setp.ne.f32 p, a32, b32; selp.b32 d32, 1, 0, p", QUIET_NAN, ONE, 0);
  EXPECT(1, 32, "setp.geu.f32 p, a32, b32; selp.b32 d32, 1, 0, p", QUIET_NAN, ONE, 0);
  EXPECT(1, 32, "setp.eq.ftz.f32 p, a32, b32; selp.b32 d32, 1, 0, p", 5, 0, 0);
  EXPECT(1, 32, "testp.subnormal.f64 p, a64; selp.b32 d32, 1, 0, p", 5, 0, 0);
}

static void conversions(void) {
  EXPECT(2, 32, "cvt.rni.s32.f32 d32, a32", 0x40200000, 0, 0);
  EXPECT(0xfffffffd, 32, "cvt.rmi.s32.f32 d32, a32", 0xc0200000, 0, 0);
  EXPECT(0x7fffffff, 32, "cvt.rzi.s32.f32 d32, a32", 0x7f000000, 0, 0);
  EXPECT(0, 32, "cvt.rzi.u32.f32 d32, a32", 0xc0200000, 0, 0);
  EXPECT(0, 32, "cvt.rzi.s32.f32 d32, a32", QUIET_NAN, 0, 0);
  EXPECT(0x8000000000000000, 64, "cvt.rzi.s64.f32 d64, a32", QUIET_NAN, 0, 0);
  EXPECT(0x80000000, 32, "cvt.rzi.s32.f64 d32, a64", 0x7ff8000000000000, 0, 0);
  EXPECT(THREE, 32, "cvt.rpi.f32.f32 d32, a32", 0x40200000, 0, 0);
  EXPECT(0x5f7fffff, 32, "cvt.rz.f32.u64 d32, a64", -1, 0, 0);
  EXPECT(0x4b800001, 32, "cvt.rp.f32.s32 d32, a32", 0x1000001, 0, 0);
  EXPECT(0x7f7fffff, 32, "cvt.rz.f32.f64 d32, a64", 0x7fe0000000000000, 0, 0);
  EXPECT(1, 32, "cvt.rp.f32.f64 d32, a64", 1, 0, 0);
}

static void halves(void) {
  EXPECT(0x3555, 16, "cvt.rn.f16.f32 d16, a32", 0x3eaaaaab, 0, 0);
  EXPECT(0x7c00, 16, "cvt.rn.f16.f32 d16, a32", 0x477ff000, 0, 0);
  EXPECT(0x33800000, 32, "cvt.f32.f16 d32, a16", 1, 0, 0);
  EXPECT(0x3f82, 16, "cvt.rn.bf16.f32 d16, a32", 0x3f818000, 0, 0);
  EXPECT(0x3c004200, 32, "cvt.rn.f16x2.f32 d32, a32, b32", ONE, THREE, 0);
  EXPECT(0x4700, 16, "fma.rn.f16 d16, a16, b16, c16", 0x4000, 0x4200, 0x3c00);
  EXPECT(0x44004000, 32, "add.f16x2 d32, a32, b32", 0x42003c00, 0x3c003c00, 0);
  EXPECT(0x40c0, 16, "mul.bf16 d16, a16, b16", 0x4000, 0x4040, 0);
  EXPECT(2, 32, "setp.lt.f16x2 p|q, a32, b32; selp.b32 d32, 1, 0, p; @q add.s32 d32, d32, 2", 0x3c004200,
         0x40004000, 0);
}

#define FUNCTIONS(f)                                                                                         \
  f(sin) f(cos) f(tan) f(atan) f(sinh) f(tanh) f(asinh) f(exp) f(exp2) f(expm1) f(log) f(log2) f(log10)      \
      f(log1p) f(sqrt) f(cbrt) f(erf) f(erfc) f(tgamma) f(round) f(rint) f(floor)
#define IN_BOTH_WIDTHS(name) *next++ = name(x), *next++ = name##f((float)x);
static void evaluate(double x, double *next) {
  FUNCTIONS(IN_BOTH_WIDTHS)
  *next++ = pow(x, 1.7), *next++ = powf((float)x, 1.7F);
  *next++ = fmod(1e9 * x, 0.7), *next++ = fmodf((float)x, 0.75F);
  *next++ = sin(1e20 * x), *next++ = sinf(1e10F * (float)x);
}
#pragma omp end declare target

// NVIDIA's library builds these from the approximate instructions.
static void compare_maths_with_host(void) {
  enum { POINTS = 64, VALUES = 50 };
  static double device[POINTS][VALUES], host[VALUES];
#pragma omp target teams distribute parallel for map(from : device)
  for (int i = 0; i < POINTS; ++i)
    evaluate(0.125 * (i + 1), device[i]);
  for (int i = 0; i < POINTS; ++i) {
    evaluate(0.125 * (i + 1), host);
    for (int v = 0; v < VALUES; ++v)
      if (!(fabs(device[i][v] - host[v]) <= (v % 2 == 0 ? 4e-15 : 2e-6) * fabs(host[v])))
        printf("value %d at point %d: wrong: %.17g, not %.17g\n", v, i, device[i][v], host[v]);
  }
}

int main(void) {
  compare_maths_with_host();
#pragma omp target
  rounding(), special_values(), conversions(), halves(), printf("done\n");
  // CHECK: done
}
