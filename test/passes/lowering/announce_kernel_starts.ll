; The first thread stores the number in the hidden argument, unless that argument is a reduction's scratch.
; RUN: %opt -passes=ferry-announce-kernel-starts %s | %check
target triple = "nvptx64-nvidia-cuda"

@plain_ferry_facts = constant [15 x i32] zeroinitializer
@reduces_ferry_facts = constant [15 x i32] [i32 8, i32 8, i32 8, i32 8, i32 8, i32 8, i32 8, i32 8, i32 8, i32 8, i32 8, i32 8, i32 8, i32 8, i32 8]

; CHECK-LABEL: @plain(
; CHECK: lshr i64 {{.*}}, 48
; CHECK: br i1
; CHECK: store i32 {{.*}}, ptr addrspace(1)
define ptx_kernel void @plain(ptr %hidden) "kernel" {
  ret void
}

; CHECK-LABEL: @reduces(
; CHECK-NEXT: ret void
define ptx_kernel void @reduces(ptr %hidden) "kernel" {
  ret void
}
