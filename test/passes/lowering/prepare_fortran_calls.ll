; Flang's module gets C's names for its locks, names of its own for complex functions, and convergent calls.
; RUN: %opt -passes=ferry-prepare-fortran-calls %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK: @"_gomp_critical_user_sum$var" =
@.gomp_critical_user_sum.var = common global [8 x i32] zeroinitializer

; CHECK: declare { double, double } @__ferry_fortran_cexp(
declare { double, double } @cexp({ double, double })
; CHECK: ; Function Attrs: convergent
; CHECK-NEXT: declare void @may_have_barrier()
declare void @may_have_barrier()

; CHECK-LABEL: @sweep(
; CHECK-NOT: call
; CHECK: br i1 %again, label %loop, label %end, !llvm.loop
; CHECK: "ferry.loop.combined"
define void @sweep(i1 %again) {
  br label %loop
loop:
  call void @__ferry_thread_loop()
  br i1 %again, label %loop, label %end
end:
  ret void
}

declare void @__ferry_thread_loop()

!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171, \22fortran\22: true}"}
