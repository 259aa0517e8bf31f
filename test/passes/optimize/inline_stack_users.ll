; A function with an array of run-time size is inlined, and so are its callers, unless the program forbids it.
; RUN: %opt -passes=ferry-inline-stack-users,always-inline %s | %check
target triple = "nvptx64-nvidia-cuda"

define void @column(i64 %size) {
  %array = call ptr @__ferry_push_variable(i64 %size)
  ret void
}

define void @apart(i64 %size) noinline {
  %array = call ptr @__ferry_push_variable(i64 %size)
  ret void
}

define void @plain() {
  ret void
}

; CHECK-LABEL: @kernel(
; CHECK-NEXT: call ptr @__ferry_push_variable(i64 8)
; CHECK-NEXT: call void @apart(i64 16)
; CHECK-NEXT: call void @plain()
define void @kernel() "kernel" {
  call void @column(i64 8)
  call void @apart(i64 16)
  call void @plain()
  ret void
}

declare ptr @__ferry_push_variable(i64)
