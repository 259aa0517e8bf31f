; A teams region loses its own barriers, and a parallel region keeps them.
; RUN: %opt -passes=ferry-drop-teams-barriers %s | %check
target triple = "x86_64-pc-linux-gnu"

define void @caller() {
  call void (ptr, i32, ptr, ...) @__kmpc_fork_teams(ptr null, i32 0, ptr @teams)
  ret void
}

; CHECK-LABEL: define void @teams
; CHECK-NEXT: call void {{.*}} @__kmpc_fork_call
; CHECK-NEXT: ret void
define void @teams() {
  call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr null, i32 0, ptr @region)
  call void @__kmpc_barrier(ptr null, i32 0)
  ret void
}

; CHECK-LABEL: define void @region
; CHECK-NEXT: call void @__kmpc_barrier
define void @region() {
  call void @__kmpc_barrier(ptr null, i32 0)
  ret void
}

declare void @__kmpc_barrier(ptr, i32)
declare void @__kmpc_fork_call(ptr, i32, ptr, ...)
declare void @__kmpc_fork_teams(ptr, i32, ptr, ...)

!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171, \22fortran\22: true}"}
