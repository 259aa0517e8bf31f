; The last two facts of a kernel: whether it is silent, and what memory it is confined to.
; RUN: %opt -passes=ferry-note-kernel-effects %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK: @plain_ferry_facts = {{.*}} i32 0, i32 1, i32 3]
; CHECK: @follows_ferry_facts = {{.*}} i32 0, i32 1, i32 0]
; CHECK: @names_variable_ferry_facts = {{.*}} i32 0, i32 1, i32 2]
; CHECK: @prints_ferry_facts = {{.*}} zeroinitializer
@plain_ferry_facts = constant [15 x i32] zeroinitializer
@follows_ferry_facts = constant [15 x i32] zeroinitializer
@names_variable_ferry_facts = constant [15 x i32] zeroinitializer
@prints_ferry_facts = constant [15 x i32] zeroinitializer
@__ferry_print_ring = addrspace(1) global ptr null
@variable = addrspace(1) global i32 0

define ptx_kernel void @plain(ptr %scratch, ptr %array) "kernel" {
  %results = load ptr, ptr %scratch
  %element = getelementptr i32, ptr %array, i64 3
  %value = load i32, ptr %element
  store i32 %value, ptr %results
  ret void
}

define ptx_kernel void @follows(ptr %scratch, ptr %holder) "kernel" {
  %stored = load ptr, ptr %holder
  store i32 1, ptr %stored
  ret void
}

define ptx_kernel void @names_variable(ptr %scratch) "kernel" {
  store i32 1, ptr addrspace(1) @variable
  ret void
}

define internal void @print() {
  %ring = load ptr, ptr addrspacecast (ptr addrspace(1) @__ferry_print_ring to ptr)
  store i32 1, ptr %ring
  ret void
}

define ptx_kernel void @prints(ptr %scratch) "kernel" {
  call void @print()
  ret void
}
