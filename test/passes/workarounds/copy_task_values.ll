; A task gets a copy of a marked scalar behind its list of addresses, which then names that copy.
; RUN: %opt -passes=ferry-copy-task-values %s | %check
target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: define void @creates
; CHECK-NOT: __ferry_task_value
; CHECK: @__kmpc_omp_target_task_alloc(ptr null, i32 0, i32 0, i64 40, i64 24,
; CHECK: [[SLOT:%.*]] = getelementptr i8, ptr %own_list, i64 16
; CHECK-NEXT: @llvm.memcpy.p0.p0.i64(ptr [[SLOT]], ptr %scalar, i64 4,
; CHECK-NEXT: [[PLACE:%.*]] = getelementptr i8, ptr %own_list, i64 8
; CHECK-NEXT: store ptr [[SLOT]], ptr [[PLACE]]
define void @creates(ptr %array, ptr %scalar) {
  %list = alloca { ptr, ptr }
  %marked = call ptr @__ferry_task_value(ptr %scalar, i64 4)
  store ptr %array, ptr %list
  %second = getelementptr { ptr, ptr }, ptr %list, i32 0, i32 1
  store ptr %marked, ptr %second
  %task = call ptr @__kmpc_omp_target_task_alloc(ptr null, i32 0, i32 0, i64 40, i64 16, ptr null, i64 -1)
  %own_list = load ptr, ptr %task
  call void @llvm.memcpy.p0.p0.i64(ptr %own_list, ptr %list, i64 16, i1 false)
  ret void
}

declare ptr @__ferry_task_value(ptr, i64)
declare ptr @__kmpc_omp_target_task_alloc(ptr, i32, i32, i64, i64, ptr, i64)

!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171, \22fortran\22: true}"}
