; A combined loop finds its team's share itself, and asks libomp only for its thread's.
; RUN: %opt -passes=ferry-split-combined-loops %s | %check
target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: define void @combined
; CHECK: call i32 @omp_get_team_num()
; CHECK: call i32 @omp_get_num_teams()
; CHECK: store i32 {{.*}}, ptr %team_upper
; CHECK-NEXT: call void @__kmpc_for_static_init_4u(ptr null, i32 0, i32 34, ptr %last, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 0)
; CHECK: store i32 {{.*}}, ptr %last
; CHECK-NEXT: ret void
define void @combined(ptr %last, ptr %lower, ptr %upper, ptr %team_upper, ptr %stride) {
  call void @__kmpc_dist_for_static_init_4u(ptr null, i32 0, i32 34, ptr %last, ptr %lower, ptr %upper,
                                            ptr %team_upper, ptr %stride, i32 1, i32 0)
  ret void
}

declare void @__kmpc_dist_for_static_init_4u(ptr, i32, i32, ptr, ptr, ptr, ptr, ptr, i32, i32)

!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171, \22fortran\22: true}"}
