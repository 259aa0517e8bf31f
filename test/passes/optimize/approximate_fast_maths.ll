; Only a call that allows an approximation gets the GPU's, and only for floats.
; RUN: %opt -passes=ferry-approximate-fast-maths %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK: @llvm.nvvm.sin.approx.f(float %x)
; CHECK-NEXT: call float @__nv_sinf(
; CHECK-NEXT: call afn double @__nv_sin(
define void @calls(float %x, double %y) {
  call afn float @__nv_sinf(float %x)
  call float @__nv_sinf(float %x)
  call afn double @__nv_sin(double %y)
  ret void
}

declare float @__nv_sinf(float)
declare double @__nv_sin(double)
