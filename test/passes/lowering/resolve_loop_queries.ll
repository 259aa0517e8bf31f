; Without a specialized version, a combined loop has the general form.
; RUN: %opt -passes=ferry-resolve-loop-queries %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @kernel(
; CHECK-NEXT: store i32 0, ptr %out
define void @kernel(ptr %out, i1 %fits) "kernel" {
  call void @__ferry_loop_needs(i32 0, i1 %fits)
  %form = call i32 @__ferry_loop_form()
  store i32 %form, ptr %out
  ret void
}

declare void @__ferry_loop_needs(i32, i1)
declare i32 @__ferry_loop_form()
