; The image lists the virtual functions by their keys, except one that would not link. Of Fortran's bound
; procedures it lists those whose slots a kernel looks up, also by way of another such procedure.
; RUN: %opt -passes=ferry-export-virtual-functions %s | %check
target triple = "nvptx64-nvidia-cuda"

@__ferry_vtable_spans = global ptr null
@llvm.used = appending global [2 x ptr] [ptr @area, ptr @save], section "llvm.metadata"

; CHECK: = {{.*}} constant [3 x { i64, ptr }] [{ i64, ptr } { i64 7, ptr @area }, {{.*}} @first }, {{.*}} @second }]
; CHECK: define internal void @save(
define void @area() "ferry-virtual-key"="7" {
  call ptr @__ferry_find_vtable_word(ptr null)
  ret void
}

define void @save() "ferry-virtual-key"="8" {
  call void @host_only()
  ret void
}

define ptr @__ferry_find_vtable_word(ptr %word) "ferry-runtime" {
  ret ptr %word
}

define ptx_kernel void @kernel(ptr %table) {
  call ptr @__ferry_find_binding(ptr %table, i32 0)
  ret void
}

define void @first(ptr %table) "ferry-virtual-key"="10" {
  call ptr @__ferry_find_binding(ptr %table, i32 1)
  ret void
}

define void @second() "ferry-virtual-key"="11" {
  ret void
}

define void @third(ptr %table) "ferry-virtual-key"="12" {
  call ptr @__ferry_find_binding(ptr %table, i32 2)
  ret void
}

declare void @host_only()
declare ptr @__ferry_find_binding(ptr, i32)

!ferry.bindings = !{!0, !1, !2}
!0 = !{i64 0, i64 10}
!1 = !{i64 1, i64 11}
!2 = !{i64 2, i64 12}
