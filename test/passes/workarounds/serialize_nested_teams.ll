; In a parallel region, a target region on the host calls its team itself, and states no clauses.
; RUN: %opt -passes=ferry-serialize-nested-teams %s | %check
target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: define void @__omp_offloading_1_2_teams_l4(
; CHECK: call i32 @omp_in_parallel()
; CHECK: call i32 @omp_get_num_teams()
; CHECK: call void @__kmpc_push_num_teams(
; CHECK-COUNT-2: call void @__kmpc_serialized_parallel(
; CHECK: call void @team(ptr %{{.*}}, ptr %{{.*}}, ptr %data)
; CHECK-COUNT-2: call void @__kmpc_end_serialized_parallel(
; CHECK: @__kmpc_fork_teams(
define void @__omp_offloading_1_2_teams_l4(ptr %data) {
  call void @__kmpc_push_num_teams(ptr null, i32 0, i32 4, i32 0)
  call void (ptr, i32, ptr, ...) @__kmpc_fork_teams(ptr null, i32 1, ptr @team, ptr %data)
  ret void
}

; CHECK-LABEL: define void @on_host(
; CHECK-NEXT: @__kmpc_fork_teams(
define void @on_host(ptr %data) {
  call void (ptr, i32, ptr, ...) @__kmpc_fork_teams(ptr null, i32 1, ptr @team, ptr %data)
  ret void
}

declare void @team(ptr, ptr, ptr)
declare void @__kmpc_push_num_teams(ptr, i32, i32, i32)
declare void @__kmpc_fork_teams(ptr, i32, ptr, ...)
