; The specialized version drops a first test that the host can make, but not one that reads memory.
; RUN: %opt -passes=ferry-specialize-kernels,ferry-remove-early-exits %s | %check
target triple = "nvptx64-nvidia-cuda"

@sweep_ferry_facts = constant [15 x i32] [i32 1, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 1, i32 0, i32 0, i32 0, i32 0, i32 0]

; CHECK-LABEL: @sweep(
; CHECK: br i1 %is_empty,
; CHECK-LABEL: @sweep_specialized(
; CHECK-NOT: br i1 %is_empty,
; CHECK: %is_done = load i1, ptr %out
; CHECK: br i1 %is_done,
define void @sweep(ptr %hidden, ptr %out, i64 %count) "kernel" "ferry-has-chunks" {
  %fits = icmp ult i64 %count, 1000
  call void @__ferry_loop_needs(i32 0, i1 %fits)
  %is_empty = icmp eq i64 %count, 0
  br i1 %is_empty, label %end, label %second
second:
  %is_done = load i1, ptr %out
  br i1 %is_done, label %end, label %loop
loop:
  store i32 1, ptr %out
  br i1 %fits, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

declare void @__ferry_loop_needs(i32, i1)

!0 = distinct !{!0, !1}
!1 = !{!"ferry.loop.combined"}
