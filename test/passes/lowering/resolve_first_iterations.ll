; A level that was not flattened starts where map_free_loops has said.
; RUN: %opt -passes=ferry-resolve-first-iterations %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @level(
; CHECK-NEXT: ret i32 %start
define i32 @level(i32 %lane, i32 %start) {
  %first = call i32 @__ferry_first_iteration(i64 100, i32 1, i32 %lane, i32 %start)
  ret i32 %first
}

declare i32 @__ferry_first_iteration(i64, i32, i32, i32)
