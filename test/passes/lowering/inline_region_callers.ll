; A function that hides a parallel region is inlined into its kernel, unless it is recursive.
; RUN: %opt -passes=ferry-remove-worker-paths,ferry-inline-region-callers %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @kernel(
; CHECK: call void @region()
; CHECK-NEXT: call void @recursive()
; CHECK-NEXT: call void @plain()
define void @kernel(ptr %hidden) "kernel" {
  call i32 @__kmpc_target_init(ptr null, ptr %hidden)
  call void @wrapper()
  call void @recursive()
  call void @plain()
  ret void
}

define internal void @wrapper() noinline {
  call void @region()
  ret void
}

define internal void @recursive() {
  call void @region()
  call void @recursive()
  ret void
}

define internal void @plain() {
  ret void
}

define internal void @region() "ferry-region" {
  ret void
}

declare i32 @__kmpc_target_init(ptr, ptr)
