; The host gets no `simd` modifier, and steals no chunks if the last one matters.
; RUN: %opt -passes=ferry-choose-host-schedules %s | %check
target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: define void @without_last_values
; CHECK-NEXT: @__kmpc_for_static_init_4(ptr null, i32 0, i32 33,
; CHECK-NEXT: @__kmpc_dispatch_init_4(ptr null, i32 0, i32 1073741859)
define void @without_last_values(ptr %is_last) {
  call void @__kmpc_for_static_init_4(ptr null, i32 0, i32 45, ptr null, ptr null, ptr null, ptr null, i32 1, i32 8)
  call void @__kmpc_dispatch_init_4(ptr null, i32 0, i32 1073741859)
  call i32 @__kmpc_dispatch_next_4(ptr null, i32 0, ptr %is_last)
  ret void
}

; CHECK-LABEL: define i32 @with_last_values
; CHECK-NEXT: @__kmpc_dispatch_init_4(ptr null, i32 0, i32 536870947)
define i32 @with_last_values(ptr %is_last) {
  call void @__kmpc_dispatch_init_4(ptr null, i32 0, i32 1073741859)
  call i32 @__kmpc_dispatch_next_4(ptr null, i32 0, ptr %is_last)
  %flag = load i32, ptr %is_last
  ret i32 %flag
}

declare void @__kmpc_for_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)
declare void @__kmpc_dispatch_init_4(ptr, i32, i32)
declare i32 @__kmpc_dispatch_next_4(ptr, i32, ptr)

!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171}"}
