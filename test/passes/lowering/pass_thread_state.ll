; The state is a parameter where all callers are known. Only a kernel that can reach another user of it publishes it.
; RUN: %opt -passes=ferry-pass-thread-state %s | %check
target triple = "nvptx64-nvidia-cuda"

@pointer = global ptr @indirect

; CHECK-LABEL: @simple(
; CHECK-NEXT: [[STATE:%.*]] = alloca
; CHECK-NEXT: call i32 @direct(i32 1, ptr [[STATE]])
define void @simple() "kernel" "ferry-owns-state" {
  call i32 @direct(i32 1)
  ret void
}

; CHECK-LABEL: @through_pointer(
; CHECK: call void @__ferry_publish_state(
define void @through_pointer(ptr %function) "kernel" "ferry-owns-state" {
  %own = call ptr @__ferry_thread_state()
  call void %function()
  ret void
}

; CHECK-LABEL: @indirect(
; CHECK-NEXT: [[FOUND:%.*]] = call ptr @__ferry_published_state()
; CHECK-NEXT: call i32 @direct(i32 2, ptr [[FOUND]])
define internal void @indirect() {
  call i32 @direct(i32 2)
  ret void
}

; CHECK-LABEL: define internal i32 @direct(i32 %0, ptr %1) {
; CHECK-NEXT: load i32, ptr %1
define internal i32 @direct(i32 %number) memory(read, argmem: none) {
  %state = call ptr @__ferry_thread_state()
  %level = load i32, ptr %state
  ret i32 %level
}

declare ptr @__ferry_thread_state()
