; An image gets its stamp only if the passes have resolved all their calls.
; RUN: %opt -passes=ferry-stamp-image %s | %check
; RUN: sed 's/@other/@__ferry_loop_form/' %s | %fails %opt -passes=ferry-stamp-image 2>&1 | %check --check-prefix=REFUSED
target triple = "nvptx64-nvidia-cuda"

; CHECK: @__ferry_device_runtime_3 = weak_odr protected
; REFUSED: no pass has resolved a call of __ferry_loop_form
define i32 @kernel() "kernel" {
  %form = call i32 @other()
  ret i32 %form
}

declare i32 @other()
