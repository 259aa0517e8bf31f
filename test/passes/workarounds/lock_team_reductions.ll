; The teams of a combined loop add to a reduction's variable in turns.
; RUN: %opt -passes=ferry-lock-team-reductions %s | %check
target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: plain:
; CHECK-NEXT: @__kmpc_critical(ptr null, i32 %thread, ptr @__ferry_team_reduction_lock)
; CHECK-NEXT: store
; CHECK-NEXT: @__kmpc_end_critical(ptr null, i32 %thread, ptr @__ferry_team_reduction_lock)
; CHECK-NEXT: @__kmpc_end_reduce
define void @combined(i32 %thread, ptr %total) {
  call void @__kmpc_dist_for_static_init_4u()
  %way = call i32 @__kmpc_reduce(ptr null, i32 %thread)
  switch i32 %way, label %done [i32 1, label %plain]
plain:
  store i32 1, ptr %total
  call void @__kmpc_end_reduce(ptr null, i32 %thread)
  br label %done
done:
  ret void
}

declare void @__kmpc_dist_for_static_init_4u()
declare i32 @__kmpc_reduce(ptr, i32)
declare void @__kmpc_end_reduce(ptr, i32)

!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171, \22fortran\22: true}"}
