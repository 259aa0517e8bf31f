// Integer and bit instructions, at the edges where the host's own differ.
// REQUIRES: gpu
// BUILD: %cc --no-cpu-image %s -o %t
// RUN: %run 2>&1 | %check --implicit-check-not=wrong
#include "ptx.h"

#pragma omp begin declare target
static void arithmetic(void) {
  EXPECT(0x7fffffff, 32, "add.sat.s32 d32, a32, b32", 0x7ffffff0, 100, 0);
  EXPECT(0x80000000, 32, "sub.sat.s32 d32, a32, b32", 0x80000005, 100, 0);
  EXPECT(8, 32, "add.cc.u32 d32, a32, b32; addc.u32 d32, c32, 0", 0xffffffff, 1, 7);
  EXPECT(6, 64, "sub.cc.u64 d64, a64, b64; subc.u64 d64, c64, 0", 1, 2, 7);
  EXPECT(2, 32, "mad.lo.cc.u32 d32, a32, b32, c32; madc.hi.u32 d32, a32, b32, 0", 0xffffffff, 2, 5);
  EXPECT(0xffffffff, 32, "mul.hi.s32 d32, a32, b32", -2, 3, 0);
  EXPECT(2, 64, "mul.hi.u64 d64, a64, b64", -2, 3, 0);
  EXPECT(-6, 64, "mul.wide.s32 d64, a32, b32", -2, 3, 0);
  EXPECT(0x1fffe + 9, 32, "mad.wide.u16 d32, a16, b16, c32", 0xffff, 2, 9);
  EXPECT(0xfffffffd, 32, "mul24.lo.s32 d32, a32, b32", 0x12ffffff, 3, 0);
  EXPECT(0x2ff, 32, "mul24.hi.u32 d32, a32, b32", 0xffffff, 3, 0);
  EXPECT(0xfffffffe, 32, "div.s32 d32, a32, b32", -7, 3, 0);
  EXPECT(-1, 64, "rem.s64 d64, a64, b64", -7, 3, 0);
  EXPECT(0x80000000, 32, "div.s32 d32, a32, b32", 0x80000000, -1, 0);
  EXPECT(0xffffffff, 32, "div.u32 d32, a32, b32", 5, 0, 0);
  EXPECT(0x8000, 16, "abs.s16 d16, a16", 0x8000, 0, 0);
  EXPECT(0xffff, 16, "min.s16 d16, a16, b16", -1, 1, 0);
  EXPECT(0, 32, "max.s32.relu d32, a32, b32", -1, -5, 0);
  EXPECT(18, 32, "sad.s32 d32, a32, b32, c32", -3, 5, 10);
  EXPECT(0x00050000, 32, "add.s16x2 d32, a32, b32", 0x0002ffff, 0x00030001, 0);
  EXPECT(105, 32, "dp4a.s32.u32 d32, a32, b32, c32", 0x02ff, 0x0403, 100);
}

static void bits(void) {
  EXPECT(0, 32, "shl.b32 d32, a32, b32", 1, 32, 0);
  EXPECT(0, 64, "shr.u64 d64, a64, b32", -1, 200, 0);
  EXPECT(0xffff, 16, "shr.s16 d16, a16, b32", 0x8000, 70000, 0);
  EXPECT(0xbcdef011, 32, "shf.l.wrap.b32 d32, a32, b32, c32", 0x12345678, 0xabcdef01, 36);
  EXPECT(0xabcdef01, 32, "shf.r.clamp.b32 d32, a32, b32, c32", 0x12345678, 0xabcdef01, 36);
  EXPECT(0xfffffffa, 32, "bfe.s32 d32, a32, b32, c32", 0xa0, 4, 4);
  EXPECT(0, 32, "bfe.s32 d32, a32, b32, c32", -1, 4, 0);
  EXPECT(-8, 64, "bfe.s64 d64, a64, b32, c32", 0x8000000000000000, 60, 20);
  EXPECT(0xf, 32, "bfe.u32 d32, a32, b32, c32", -1, 28, 20);
  EXPECT(0xffff0aff, 32, "bfi.b32 d32, a32, b32, c32, 8", 0xa, -1, 8);
  EXPECT(0xf0000000, 32, "bmsk.clamp.b32 d32, a32, b32", 28, 40, 0);
  EXPECT(0xfffffffe, 32, "szext.wrap.s32 d32, a32, b32", 6, 35, 0);
  EXPECT(64, 32, "clz.b64 d32, a64", 0, 0, 0);
  EXPECT(33, 32, "popc.b64 d32, a64", 0x1ffffffff, 0, 0);
  EXPECT(0x60000000, 32, "brev.b32 d32, a32", 6, 0, 0);
  EXPECT(3, 32, "bfind.s32 d32, a32", -9, 0, 0);
  EXPECT(0xffffffff, 32, "bfind.u64 d32, a64", 0, 0, 0);
  EXPECT(28, 32, "bfind.shiftamt.u32 d32, a32", 9, 0, 0);
  EXPECT(0xff008811, 32, "prmt.b32 d32, a32, b32, c32", 0x44332211, 0x88776655, 0xf870);
  EXPECT(0xea, 32, "lop3.b32 d32, a32, b32, c32, 0xea", 0xf0, 0xcc, 0xaa);
  EXPECT(1, 32, "cnot.b32 d32, a32", 0, 0, 0);
  EXPECT(0x0000000200000001, 64, "mov.b64 d64, {a32, b32}", 1, 2, 0);
  EXPECT(0xabcd, 16, "mov.b32 {_, d16}, a32", 0xabcd1234, 0, 0);
}

static void comparisons(void) {
  EXPECT(7, 32, "setp.lt.s32 p, a32, b32; selp.b32 d32, 7, 9, p", -1, 1, 0);
  EXPECT(9, 32, "setp.lt.u32 p, a32, b32; selp.b32 d32, 7, 9, p", -1, 1, 0);
  EXPECT(7, 32, "setp.hi.u64 p|q, a64, b64; mov.b32 d32, 7; @q mov.b32 d32, 9", -1, 1, 0);
  EXPECT(9, 32, "setp.eq.b32 q, c32, 0; setp.ne.and.s32 p, a32, b32, !q; selp.b32 d32, 7, 9, p", 1, 2, 0);
  EXPECT(0x3f800000, 32, "set.le.f32.s32 d32, a32, b32", 2, 2, 0);
  EXPECT(2, 64, "slct.b64.s32 d64, a64, b64, c32", 1, 2, -1);
  EXPECT(0xffffff80, 32, "cvt.s8.s32 d32, a32", 0x180, 0, 0);
  EXPECT(0xff, 32, "cvt.sat.u8.s32 d32, a32", 300, 0, 0);
  EXPECT(0, 64, "cvt.sat.u64.s32 d64, a32", -4, 0, 0);
}
#pragma omp end declare target

int main(void) {
#pragma omp target
  arithmetic(), bits(), comparisons(), printf("done\n");
  // CHECK: done
}
