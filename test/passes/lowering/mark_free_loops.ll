; A simd loop takes its start and its step from the markers, and its sum becomes a total.
; RUN: %opt -passes=ferry-mark-free-loops %s | %check
target triple = "nvptx64-nvidia-cuda"

@loop = private constant [20 x i8] c"ferry.free_loop 7 1\00"
@total = private constant [23 x i8] c"ferry.lane_total 7 0 0\00"

; CHECK-LABEL: @row(
; CHECK: [[FIRST:%.*]] = call i32 @__ferry_enter_free_loop(i64 %{{.*}}, i32 1)
; CHECK: [[STEP:%.*]] = call i32 @__ferry_free_loop_step(i32 [[FIRST]])
; CHECK: store i32 [[FIRST]], ptr %counter
; CHECK: %next = add i32 %now, [[STEP]]
; CHECK: end:
; CHECK: call i64 @__ferry_free_loop_total(i64 %{{.*}}, i32 0, i32 0)
; CHECK: call void @__ferry_leave_free_loop(i32 [[FIRST]])
define void @row(i32 %count) {
  %counter = alloca i32
  %sum = alloca i64
  call void @llvm.var.annotation.p0.p0(ptr %counter, ptr @loop, ptr null, i32 0, ptr null)
  call void @llvm.var.annotation.p0.p0(ptr %sum, ptr @total, ptr null, i32 0, ptr null)
  store i32 0, ptr %counter
  br label %test
test:
  %tested = load i32, ptr %counter
  %goes_on = icmp slt i32 %tested, %count
  br i1 %goes_on, label %body, label %end
body:
  %now = load i32, ptr %counter
  %next = add i32 %now, 1
  store i32 %next, ptr %counter
  br label %test
end:
  ret void
}

declare void @llvm.var.annotation.p0.p0(ptr, ptr, ptr, i32, ptr)
