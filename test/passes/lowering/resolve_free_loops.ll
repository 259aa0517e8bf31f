; A free loop that no lanes share starts at 0, steps by 1, and has its own sum as the total.
; RUN: %opt -passes=ferry-resolve-free-loops %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @sum(
; CHECK-NEXT: store i32 0, ptr %out
; CHECK-NEXT: store i32 1, ptr %out
; CHECK-NEXT: ret i64 %own
define i64 @sum(ptr %out, i64 %own) {
  %first = call i32 @__ferry_enter_free_loop(i64 100, i32 0)
  %step = call i32 @__ferry_free_loop_step(i32 %first)
  store i32 %first, ptr %out
  store i32 %step, ptr %out
  %total = call i64 @__ferry_free_loop_total(i64 %own, i32 0, i32 0)
  call void @__ferry_leave_free_loop(i32 %first)
  ret i64 %total
}

declare i32 @__ferry_enter_free_loop(i64, i32)
declare i32 @__ferry_free_loop_step(i32)
declare i64 @__ferry_free_loop_total(i64, i32, i32)
declare void @__ferry_leave_free_loop(i32)
