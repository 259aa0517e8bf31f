; A thread that is alone in its team takes a combined loop's chunks of one iteration one by one.
; RUN: %opt -passes=ferry-step-single-threads %s | %check
target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: define void @combined
; CHECK-NEXT: @__kmpc_for_static_init_4(ptr null, i32 0, i32 33,
; CHECK-NEXT: @omp_get_num_threads
; CHECK: store i32 %{{.*}}, ptr %upper
; CHECK: select i1 %{{.*}}, i32 1,
; CHECK-NEXT: store i32 %{{.*}}, ptr %stride
; CHECK-NEXT: @__kmpc_for_static_init_4({{.*}}, i32 1, i32 2)
; CHECK-NEXT: ret void
define void @combined(ptr %thread, ptr %bound, i64 %first, i64 %last, ptr %lower, ptr %upper, ptr %stride) {
  call void @__kmpc_for_static_init_4(ptr null, i32 0, i32 33, ptr null, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 1)
  call void @__kmpc_for_static_init_4(ptr null, i32 0, i32 33, ptr null, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 2)
  ret void
}

declare void @__kmpc_for_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)

!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171}"}
