; A specialized version that assumes nothing is removed.
; RUN: %opt -passes=ferry-remove-needless-versions %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK: define void @sweep(
; CHECK-NOT: @sweep_specialized
define void @sweep(ptr %hidden) "kernel" {
  ret void
}

define void @sweep_specialized(ptr %hidden) "kernel" "ferry-specialized" {
  ret void
}
