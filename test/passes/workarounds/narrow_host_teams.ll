; A target region's teams get one thread if they may share work outside a parallel region.
; RUN: %opt -passes=ferry-narrow-host-teams %s | %check
target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: define void @__omp_offloading_shares
; CHECK: call void @__kmpc_push_num_teams(ptr null, i32 %{{.*}}, i32 0, i32 1)
define void @__omp_offloading_shares() {
  call void (ptr, i32, ptr, ...) @__kmpc_fork_teams(ptr null, i32 0, ptr @shares)
  ret void
}

; CHECK-LABEL: define void @__omp_offloading_calls
; CHECK-NEXT: call void @__kmpc_push_num_teams(ptr null, i32 0, i32 3, i32 1)
define void @__omp_offloading_calls() {
  call void @__kmpc_push_num_teams(ptr null, i32 0, i32 3, i32 64)
  call void (ptr, i32, ptr, ...) @__kmpc_fork_teams(ptr null, i32 0, ptr @calls)
  ret void
}

; CHECK-LABEL: define void @__omp_offloading_forks
; CHECK-NEXT: @__kmpc_fork_teams
define void @__omp_offloading_forks() {
  call void (ptr, i32, ptr, ...) @__kmpc_fork_teams(ptr null, i32 0, ptr @forks)
  ret void
}

define void @shares() {
  call void @__kmpc_for_static_init_4(ptr null, i32 0, i32 34, ptr null, ptr null, ptr null, ptr null, i32 1, i32 1)
  ret void
}

define void @calls() {
  call void @in_another_file()
  ret void
}

define void @forks() {
  call void @__kmpc_for_static_init_4(ptr null, i32 0, i32 92, ptr null, ptr null, ptr null, ptr null, i32 1, i32 1)
  call double @sqrt(double 2.0)
  call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr null, i32 0, ptr @shares)
  ret void
}

declare void @in_another_file()
declare double @sqrt(double)
declare void @__kmpc_for_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)
declare void @__kmpc_push_num_teams(ptr, i32, i32, i32)
declare void @__kmpc_fork_call(ptr, i32, ptr, ...)
declare void @__kmpc_fork_teams(ptr, i32, ptr, ...)

!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171}"}
