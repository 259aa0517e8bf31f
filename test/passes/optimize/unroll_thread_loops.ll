; A small body is written out once, and for a whole tile with a constant step, before the loop that takes the rest.
; RUN: %opt -passes=ferry-specialize-kernels,ferry-unroll-thread-loops %s | %check
target triple = "nvptx64-nvidia-cuda"

@fill_ferry_facts = constant [15 x i32] [i32 1, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 1, i32 0, i32 0, i32 0, i32 0, i32 0]

; CHECK-LABEL: @fill(
; CHECK: store
; CHECK-NOT: store
; CHECK-LABEL: @fill_specialized(
; CHECK: add i32 %first, %step
; CHECK: icmp eq i32 %step, 128
; CHECK: %next = add i32 %index, %step
; CHECK: store i32 %first
; CHECK-COUNT-4: add i32 %{{.*}}, 128
; CHECK-NOT: store
define void @fill(ptr %hidden, ptr %data, i32 %first, i32 %step, i32 %end) "kernel" "ferry-has-chunks" {
start:
  call void @__ferry_loop_needs(i32 0, i1 true)
  br label %loop
loop:
  %index = phi i32 [ %first, %start ], [ %next, %loop ]
  %element = getelementptr i32, ptr %data, i32 %index
  store i32 %index, ptr %element
  %next = add i32 %index, %step
  %goes_on = icmp ult i32 %next, %end
  br i1 %goes_on, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

declare void @__ferry_loop_needs(i32, i1)

!0 = distinct !{!0, !1}
!1 = !{!"ferry.loop.combined"}
