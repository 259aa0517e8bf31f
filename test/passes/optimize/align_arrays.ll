; An array that is large enough for the widest access gets its alignment, and loses none that it has.
; RUN: %opt -passes=ferry-align-arrays %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK: %wide = alloca [4 x float], align 16
; CHECK-NEXT: %short = alloca [3 x float], align 4
; CHECK-NEXT: %aligned = alloca [16 x float], align 64
define void @variables() {
  %wide = alloca [4 x float], align 4
  %short = alloca [3 x float], align 4
  %aligned = alloca [16 x float], align 64
  ret void
}
