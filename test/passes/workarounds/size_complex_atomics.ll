; The library's generic atomics get the size of the variable that holds the old value.
; RUN: %opt -passes=ferry-size-complex-atomics %s | %check
target triple = "x86_64-pc-linux-gnu"

; CHECK: call void @__atomic_load(i64 16,
; CHECK: call i1 @__atomic_compare_exchange(i64 16,
define i1 @update(ptr %total, ptr %new) {
  %old = alloca { double, double }
  call void @__atomic_load(i64 8, ptr %total, ptr %old, i32 0)
  %done = call i1 @__atomic_compare_exchange(i64 8, ptr %total, ptr %old, ptr %new, i32 2, i32 2)
  ret i1 %done
}

declare void @__atomic_load(i64, ptr, ptr, i32)
declare i1 @__atomic_compare_exchange(i64, ptr, ptr, ptr, i32, i32)

!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171, \22fortran\22: true}"}
