; A procedure's variables stay distinct within a call, and no longer from one inlined call to the next.
; RUN: %opt -passes='ferry-scope-alias-tags,always-inline,function(gvn)' %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: define double @step(
; CHECK: load double, ptr %x
; CHECK-NOT: load double, ptr %x
; CHECK: store double {{.*}}, ptr %any
; CHECK: load double, ptr %x
define double @step(ptr %x, ptr %y, ptr %z, ptr %any) alwaysinline {
  %first = load double, ptr %x, !tbaa !7
  store double 1.0, ptr %y, !tbaa !8
  store double 2.0, ptr %z, !tbaa !9
  %second = load double, ptr %x, !tbaa !7
  store double %second, ptr %any, !tbaa !10
  %third = load double, ptr %x, !tbaa !7
  %sum = fadd double %first, %third
  ret double %sum
}

define double @copy(ptr %x, ptr %y) alwaysinline {
  %value = load double, ptr %x, !tbaa !7
  store double %value, ptr %y, !tbaa !8
  ret double %value
}

; CHECK-LABEL: define double @thrice(
; CHECK-COUNT-2: load double, ptr %a
define double @thrice(ptr %a, ptr %b, ptr %c, ptr %d) {
  %first = call double @copy(ptr %a, ptr %b)
  %second = call double @copy(ptr %c, ptr %d)
  %third = call double @copy(ptr %a, ptr %b)
  ret double %third
}

; CHECK-LABEL: define ptx_kernel void @kernel(
; CHECK-NOT: alias.scope
; CHECK: ret void
define ptx_kernel void @kernel(ptr %x, ptr %y) "kernel" {
  %value = load double, ptr %x, !tbaa !7
  store double %value, ptr %y, !tbaa !8
  ret void
}

!0 = !{!"Flang function root"}
!1 = !{!"any access", !0, i64 0}
!2 = !{!"any data access", !1, i64 0}
!3 = !{!"dummy arg data", !2, i64 0}
!4 = !{!"dummy arg data/x", !3, i64 0}
!5 = !{!"dummy arg data/y", !3, i64 0}
!6 = !{!"dummy arg data/z", !3, i64 0}
!7 = !{!4, !4, i64 0}
!8 = !{!5, !5, i64 0}
!9 = !{!6, !6, i64 0}
!10 = !{!3, !3, i64 0}
!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171, \22fortran\22: true}"}
