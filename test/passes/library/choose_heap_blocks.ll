; A program keeps CUDA's blocks unless it needs their sizes.
; RUN: %opt -passes=ferry-choose-heap-blocks %s | %check
; RUN: sed 's/realloc/other/' %s | %opt -passes=ferry-choose-heap-blocks | %check --check-prefix=PLAIN
target triple = "nvptx64-nvidia-cuda"

; PLAIN: @__ferry_has_sized_blocks = {{.*}} i8 0
; PLAIN: call ptr @malloc(
; CHECK: @__ferry_has_sized_blocks = {{.*}} i8 1
; CHECK: call ptr @__ferry_malloc(
define ptr @grow() {
  %small = call ptr @malloc(i64 8)
  %large = call ptr @realloc(ptr %small, i64 16)
  ret ptr %large
}

declare ptr @malloc(i64)
declare ptr @realloc(ptr, i64)
