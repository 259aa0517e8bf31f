; The image lists the virtual functions by their keys, except one that would not link.
; RUN: %opt -passes=ferry-export-virtual-functions %s | %check
target triple = "nvptx64-nvidia-cuda"

@__ferry_vtable_spans = global ptr null
@llvm.used = appending global [2 x ptr] [ptr @area, ptr @save], section "llvm.metadata"

; CHECK: = {{.*}} constant [1 x { i64, ptr }] [{ i64, ptr } { i64 7, ptr @area }]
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

declare void @host_only()
