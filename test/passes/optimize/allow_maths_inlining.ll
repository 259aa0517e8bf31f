; A maths function that was held back is inlined after all. One that the program holds back is not.
; RUN: %opt -passes=ferry-allow-maths-inlining,always-inline %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @caller(
; CHECK-NEXT: fadd
; CHECK-NEXT: call double @own(
define double @caller(double %x) {
  %first = call double @__nv_tan(double %x)
  %second = call double @own(double %first)
  ret double %second
}

define internal double @__nv_tan(double %x) noinline "ferry-delayed-inlining" {
  %result = fadd double %x, %x
  ret double %result
}

define internal double @own(double %x) noinline {
  ret double %x
}
