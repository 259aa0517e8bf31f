; On the host, a `do concurrent` is one parallel loop.
; RUN: %opt -passes=ferry-drop-concurrent-teams %s | %check
target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: define void @regions
; CHECK-NEXT: call void @concurrent_teams(ptr null, ptr null, ptr %shared)
; CHECK-NEXT: @__kmpc_fork_teams(ptr null, i32 0, ptr @other_teams)
define void @regions(ptr %shared) {
  call void (ptr, i32, ptr, ...) @__kmpc_fork_teams(ptr null, i32 1, ptr @concurrent_teams, ptr %shared)
  call void (ptr, i32, ptr, ...) @__kmpc_fork_teams(ptr null, i32 0, ptr @other_teams)
  ret void
}

define void @concurrent_teams(ptr %thread, ptr %bound, ptr %shared) {
  call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr null, i32 0, ptr @concurrent_loop)
  ret void
}

; CHECK-LABEL: define void @concurrent_loop
; CHECK-NEXT: @_QQdo_concurrent_QPs(i32 0, i32 1)
define void @concurrent_loop() {
  %team = call i32 @omp_get_team_num()
  %teams = call i32 @omp_get_num_teams()
  call void @_QQdo_concurrent_QPs(i32 %team, i32 %teams)
  ret void
}

define void @other_teams() {
  call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr null, i32 0, ptr @other_teams)
  ret void
}

declare void @_QQdo_concurrent_QPs(i32, i32)
declare i32 @omp_get_team_num()
declare i32 @omp_get_num_teams()
declare void @__kmpc_fork_call(ptr, i32, ptr, ...)
declare void @__kmpc_fork_teams(ptr, i32, ptr, ...)

!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171, \22fortran\22: true}"}
