; A construct may return at once if the host can reach another without observing the device.
; RUN: %opt -passes=ferry-move-waits %s | %check
target triple = "x86_64-pc-linux-gnu"

declare i32 @__tgt_target_kernel()
declare double @omp_get_wtime()

; CHECK-LABEL: @loop(
; CHECK: call void @__ferry_may_return_early()
; CHECK-NEXT: call i32 @__tgt_target_kernel()
; CHECK-NOT: __ferry_before_access
; CHECK: call void @__ferry_wait()
; CHECK-NEXT: br label %end
define void @loop(i32 %count) {
start:
  br label %step
step:
  %index = phi i32 [ 0, %start ], [ %next, %step ]
  call i32 @__tgt_target_kernel()
  %next = add i32 %index, 1
  %more = icmp slt i32 %next, %count
  br i1 %more, label %step, label %end
end:
  ret void
}

; CHECK-LABEL: @observers(
; CHECK-NOT: __ferry
define void @observers(ptr %flag) {
  call i32 @__tgt_target_kernel()
  call double @omp_get_wtime()
  call i32 @__tgt_target_kernel()
  store atomic i32 1, ptr %flag release, align 4
  call i32 @__tgt_target_kernel()
  load volatile i32, ptr %flag
  call i32 @__tgt_target_kernel()
  ret void
}

; CHECK-LABEL: @uses_memory(
; CHECK-NEXT: call void @__ferry_may_return_early()
; CHECK-NEXT: call i32 @__tgt_target_kernel()
; CHECK-NEXT: call void @__ferry_before_access()
define void @uses_memory(ptr %data) {
  call i32 @__tgt_target_kernel()
  store i32 1, ptr %data
  call i32 @__tgt_target_kernel()
  ret void
}

; CHECK-LABEL: @callee(
; CHECK-NOT: __ferry
define void @callee() {
  call i32 @__tgt_target_kernel()
  ret void
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: call void @callee.open()
; CHECK-NEXT: call void @callee.open()
; CHECK-NEXT: call void @__ferry_wait()
; CHECK-NEXT: call double @omp_get_wtime()
define void @caller() {
  call void @callee()
  call void @callee()
  call double @omp_get_wtime()
  ret void
}

; CHECK-LABEL: define internal void @callee.open(
; CHECK-NEXT: call void @__ferry_may_return_early()
