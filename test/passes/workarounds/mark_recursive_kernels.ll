; A function that starts as a kernel does is one, and its callees are not.
; RUN: %opt -passes=ferry-mark-recursive-kernels %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK: define ptx_kernel void @region(ptr %hidden) #[[KERNEL:[0-9]+]] {
define void @region(ptr %hidden) {
  %thread = call i32 @__kmpc_target_init(ptr null, ptr %hidden)
  call void @callee()
  ret void
}

; CHECK: define void @callee() {
define void @callee() {
  ret void
}

declare i32 @__kmpc_target_init(ptr, ptr)
; CHECK: attributes #[[KERNEL]] = { "kernel" }
