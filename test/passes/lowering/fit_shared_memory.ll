; What does not fit in a block's shared memory goes to the heap, the largest first.
; RUN: %opt -passes=ferry-fit-shared-memory %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK: @small = internal addrspace(3) global
; CHECK-NOT: @large =
@small = internal addrspace(3) global [1000 x i8] undef
@large = internal addrspace(3) global [49000 x i8] undef
@kernel_ferry_facts = constant [15 x i32] zeroinitializer

; CHECK: call ptr @__ferry_allocate_spilled(ptr {{.*}}, i64 49000,
; CHECK: store i8 1, ptr addrspace(3) @small
; CHECK-NEXT: store i8 2, ptr %
; CHECK-NEXT: call void @__ferry_release_spilled(
define void @kernel() "kernel" {
  store i8 1, ptr addrspace(3) @small
  store i8 2, ptr addrspace(3) @large
  ret void
}
