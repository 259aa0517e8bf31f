; The host learns how many iterations the lanes share, unless that count is in memory.
; RUN: %opt -passes=ferry-specialize-kernels,ferry-flatten-free-loops %s | %check --implicit-check-not=hidden_specialized_ferry_lane_count
target triple = "nvptx64-nvidia-cuda"

@rows_ferry_facts = constant [15 x i32] [i32 1, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 1, i32 0, i32 0, i32 0, i32 0, i32 0]
@hidden_ferry_facts = constant [15 x i32] [i32 1, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0]

; CHECK: @rows{{.*}}_ferry_lane_count =
define void @rows(ptr %hidden, ptr %out, i64 %count) "kernel" "ferry-has-chunks" "ferry-lanes"="2" {
  %fits = icmp ult i64 %count, 1000
  call void @__ferry_loop_needs(i32 0, i1 %fits)
  %first = call i32 @__ferry_first_iteration(i64 %count, i32 0, i32 3, i32 3)
  store i32 %first, ptr %out
  ret void
}

define void @hidden(ptr %hidden, ptr %out, i64 %count) "kernel" "ferry-has-chunks" "ferry-lanes"="2" {
  %fits = icmp ult i64 %count, 1000
  call void @__ferry_loop_needs(i32 0, i1 %fits)
  %length = load i64, ptr %out
  %first = call i32 @__ferry_first_iteration(i64 %length, i32 0, i32 3, i32 3)
  store i32 %first, ptr %out
  ret void
}

declare void @__ferry_loop_needs(i32, i1)
declare i32 @__ferry_first_iteration(i64, i32, i32, i32)
