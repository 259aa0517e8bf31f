; Lanes share a free loop, unless an iteration takes a value from the one before.
; RUN: %opt -passes=ferry-map-free-loops %s > %t
; RUN: %check < %t
; RUN: %check --check-prefix=CARRIED < %t
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @independent({{.*}}, i64 %2, i64 %3)
; CHECK: call i32 @__ferry_lane()
; CHECK: call i32 @__ferry_lane_count()
define void @independent(ptr %hidden, ptr %out, i64 %count) "kernel" {
  %lower = alloca i32
  call void @__ferry_kernel_start()
  call void @__kmpc_distribute_static_init_4(ptr %lower)
  %team = load i32, ptr %lower
  %row = mul i32 %team, 4096
  %first = call i32 @__ferry_enter_free_loop(i64 %count, i32 1)
  %step = call i32 @__ferry_free_loop_step(i32 %first)
  br label %loop
loop:
  %index = phi i32 [ %first, %0 ], [ %next, %loop ]
  %place = add i32 %row, %index
  %element = getelementptr i32, ptr %out, i32 %place
  store i32 %index, ptr %element
  %next = add i32 %index, %step
  %goes_on = icmp slt i32 %next, 4096
  br i1 %goes_on, label %loop, label %end
end:
  call void @__ferry_leave_free_loop(i32 %first)
  ret void
}

; CARRIED-LABEL: @carried(ptr %hidden, ptr %out, i64 %count)
; CARRIED: call i32 @__ferry_enter_free_loop
; CARRIED: "ferry-lane-obstacle"="3"
define void @carried(ptr %hidden, ptr %out, i64 %count) "kernel" {
  %lower = alloca i32
  call void @__ferry_kernel_start()
  call void @__kmpc_distribute_static_init_4(ptr %lower)
  %team = load i32, ptr %lower
  %row = mul i32 %team, 4096
  %first = call i32 @__ferry_enter_free_loop(i64 %count, i32 1)
  %step = call i32 @__ferry_free_loop_step(i32 %first)
  br label %loop
loop:
  %index = phi i32 [ %first, %0 ], [ %next, %loop ]
  %before = phi i32 [ 0, %0 ], [ %value, %loop ]
  %place = add i32 %row, %index
  %element = getelementptr i32, ptr %out, i32 %place
  %value = load i32, ptr %element
  store i32 %before, ptr %element
  %next = add i32 %index, %step
  %goes_on = icmp slt i32 %next, 4096
  br i1 %goes_on, label %loop, label %end
end:
  call void @__ferry_leave_free_loop(i32 %first)
  ret void
}

define void @__kmpc_distribute_static_init_4(ptr nocapture %lower) "ferry-runtime" {
  store i32 0, ptr %lower
  ret void
}

declare i32 @__ferry_enter_free_loop(i64, i32)
declare i32 @__ferry_free_loop_step(i32)
declare i64 @__ferry_free_loop_total(i64, i32, i32)
declare void @__ferry_leave_free_loop(i32)
declare void @__ferry_kernel_start()
