; A region that creates a task gets a list of dependences of its own.
; RUN: %opt -passes=ferry-localize-dependence-lists %s | %check
target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: define void @region
; CHECK-NEXT: [[LIST:%.*]] = alloca [48 x i8]
; CHECK: store i64 1, ptr [[LIST]]
; CHECK-NEXT: @__kmpc_omp_task_with_deps(ptr null, i32 0, ptr null, i32 2, ptr [[LIST]],
; CHECK-NEXT: @__kmpc_omp_wait_deps(ptr null, i32 0, i32 2, ptr [[LIST]],
define void @region(ptr %shared) {
  %list = load ptr, ptr %shared
  store i64 1, ptr %list
  call i32 @__kmpc_omp_task_with_deps(ptr null, i32 0, ptr null, i32 2, ptr %list, i32 0, ptr null)
  call void @__kmpc_omp_wait_deps(ptr null, i32 0, i32 2, ptr %list, i32 0, ptr null)
  ret void
}

declare i32 @__kmpc_omp_task_with_deps(ptr, i32, ptr, i32, ptr, i32, ptr)
declare void @__kmpc_omp_wait_deps(ptr, i32, i32, ptr, i32, ptr)

!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171, \22fortran\22: true}"}
