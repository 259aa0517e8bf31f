; A region with a combined loop is forked even if its `if` is false, with one thread.
; RUN: %opt -passes=ferry-fork-serial-teams %s | %check
target triple = "x86_64-pc-linux-gnu"

; CHECK: [[IS_SERIAL:%.*]] = icmp eq i32 %condition, 0
; CHECK: [[THREADS:%.*]] = zext i1 [[IS_SERIAL]] to i32
; CHECK: call void @__kmpc_push_num_threads(ptr null, i32 {{.*}}, i32 [[THREADS]])
; CHECK-NEXT: call void @__kmpc_fork_call_if(ptr null, i32 0, ptr @combined, i32 1, ptr null)
; CHECK-NEXT: call void @__kmpc_fork_call_if(ptr null, i32 0, ptr @plain, i32 %condition, ptr null)
define void @caller(i32 %condition) {
  call void @__kmpc_fork_call_if(ptr null, i32 0, ptr @combined, i32 %condition, ptr null)
  call void @__kmpc_fork_call_if(ptr null, i32 0, ptr @plain, i32 %condition, ptr null)
  ret void
}

define void @combined() {
  call void @__kmpc_dist_for_static_init_4u()
  ret void
}

declare void @plain()
declare void @__kmpc_dist_for_static_init_4u()
declare void @__kmpc_fork_call_if(ptr, i32, ptr, i32, ptr)

!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171, \22fortran\22: true}"}
