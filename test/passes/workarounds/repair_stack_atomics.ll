; No atomic is left on the stack.
; RUN: %opt -passes=ferry-repair-stack-atomics %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @kernel(
; CHECK: load i32, ptr %own
; CHECK: store i32 {{.*}}, ptr %own
; CHECK-NEXT: atomicrmw add ptr %mapped
define void @kernel(ptr %mapped) "kernel" {
  %own = alloca i32
  atomicrmw add ptr %own, i32 1 monotonic
  atomicrmw add ptr %mapped, i32 1 monotonic
  call void @anywhere(ptr %own)
  ret void
}

; CHECK-LABEL: @anywhere(
; CHECK: call i1 @llvm.nvvm.isspacep.local(ptr %place)
; CHECK: store i32 {{.*}}, ptr %place
; CHECK: atomicrmw add ptr %place
define void @anywhere(ptr %place) {
  atomicrmw add ptr %place, i32 1 monotonic
  ret void
}
