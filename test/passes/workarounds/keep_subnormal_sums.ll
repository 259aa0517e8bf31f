; Only a `float` addend that may be tiny gets the path that keeps subnormal numbers.
; RUN: %opt -passes=ferry-keep-subnormal-sums %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @unknown(
; CHECK: fcmp olt float
; CHECK: cmpxchg ptr %sum
; CHECK: atomicrmw fadd ptr %sum, float %addend
; CHECK: phi float
define float @unknown(ptr %sum, float %addend) {
  %earlier = atomicrmw fadd ptr %sum, float %addend monotonic
  ret float %earlier
}

; CHECK-LABEL: @safe(
; CHECK-NOT: cmpxchg
define void @safe(ptr %sum, double %addend) {
  %one = atomicrmw fadd ptr %sum, float 1.0 monotonic
  %other = atomicrmw fadd ptr %sum, double %addend monotonic
  ret void
}
