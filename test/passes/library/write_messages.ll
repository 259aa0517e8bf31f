; Printing and stopping become messages to the host. A function that the program defines is left alone.
; RUN: %opt -passes=ferry-write-messages %s | %check
target triple = "nvptx64-nvidia-cuda"

@format = private constant [4 x i8] c"%d\0A\00"

; CHECK-LABEL: define void @report(
; CHECK-NOT: @printf
; CHECK: call {{.*}} @__ferry_{{.*}}message(
; CHECK: call i32 @puts(
; CHECK-NOT: @abort
; CHECK: call void @__ferry_stop_kernel(
define void @report(i32 %value) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %value)
  call i32 @puts(ptr @format)
  call void @abort()
  ret void
}

define i32 @puts(ptr %text) {
  ret i32 0
}

declare i32 @printf(ptr, ...)
declare void @abort()
