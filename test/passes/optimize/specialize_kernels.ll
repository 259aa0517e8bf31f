; A kernel gets a second version, whose loop has the form that suits its body. The general one is left as it was.
; RUN: %opt -passes=ferry-specialize-kernels,ferry-resolve-loop-queries,ferry-remove-early-exits,ferry-remove-needless-versions %s | %check --implicit-check-not=_specialized
target triple = "nvptx64-nvidia-cuda"

; SPMD, with teams of at most 128 threads and a combined loop.
@small_ferry_facts = constant [15 x i32] [i32 1, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 1, i32 0, i32 0, i32 0, i32 0, i32 0]
@large_ferry_facts = constant [15 x i32] [i32 1, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 1, i32 0, i32 0, i32 0, i32 0, i32 0]
@unknown_ferry_facts = constant [15 x i32] [i32 1, i32 1, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 1, i32 0, i32 0, i32 0, i32 0, i32 0]

; CHECK-LABEL: @small(
; CHECK: store i32 0, ptr %out
; CHECK: store i32 %size, ptr %out
define void @small(ptr %hidden, ptr %out, i64 %count) "kernel" "ferry-has-chunks" {
start:
  %fits = icmp ult i64 %count, 1000
  call void @__ferry_loop_needs(i32 0, i1 %fits)
  %form = call i32 @__ferry_loop_form()
  %size = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  br label %loop
loop:
  store i32 %form, ptr %out
  store i32 %size, ptr %out
  br i1 %fits, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

define void @large(ptr %hidden, ptr %out, i64 %count) "kernel" "ferry-has-chunks" {
start:
  %fits = icmp ult i64 %count, 1000
  call void @__ferry_loop_needs(i32 0, i1 %fits)
  %form = call i32 @__ferry_loop_form()
  %is_empty = icmp eq i64 %count, 0
  br i1 %is_empty, label %end, label %loop
loop:
  call void @work(i32 %form)
  br i1 %fits, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; The host cannot read this bound, and there is nothing else to assume.
define void @unknown(ptr %hidden, ptr %bound) "kernel" "ferry-has-chunks" {
  %count = load i64, ptr %bound
  %fits = icmp ult i64 %count, 1000
  call void @__ferry_loop_needs(i32 0, i1 %fits)
  ret void
}

; CHECK-LABEL: @small_specialized(
; CHECK: store i32 1, ptr %out
; CHECK: store i32 128, ptr %out
; CHECK-LABEL: @large_specialized(
; CHECK: br i1 false, label %end, label %loop
; CHECK: call void @work(i32 2)

declare void @work(i32)
declare void @__ferry_loop_needs(i32, i1)
declare i32 @__ferry_loop_form()

!0 = distinct !{!0, !1}
!1 = !{!"ferry.loop.combined"}
