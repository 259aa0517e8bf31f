; Inside a parallel region, a target region on the host gets a team of its own, unless it starts teams itself.
; RUN: %opt -passes=ferry-isolate-host-regions %s | %check
target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: define void @caller
; CHECK: call i32 @omp_in_parallel()
; CHECK: call void @__kmpc_serialized_parallel
; CHECK: call void @__omp_offloading_1_2_plain_l3()
; CHECK: call void @__kmpc_end_serialized_parallel
; CHECK-NOT: @omp_in_parallel
; CHECK: call void @__omp_offloading_1_2_teams_l4()
; CHECK-NEXT: ret void
define void @caller() {
  call void @__omp_offloading_1_2_plain_l3()
  call void @__omp_offloading_1_2_teams_l4()
  ret void
}

define void @__omp_offloading_1_2_plain_l3() {
  ret void
}

define void @__omp_offloading_1_2_teams_l4() {
  call void (ptr, i32, ptr, ...) @__kmpc_fork_teams(ptr null, i32 0, ptr null)
  ret void
}

declare void @__kmpc_fork_teams(ptr, i32, ptr, ...)
