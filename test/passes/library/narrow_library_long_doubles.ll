; Inside the C++ library, `double` stands in for `long double`. The program's own code is left to be refused.
; RUN: %opt -passes=ferry-narrow-library-long-doubles %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @_ZSt6squared(
; CHECK-NEXT: fmul double %x, %x
define double @_ZSt6squared(double %x) {
  %wide = fpext double %x to x86_fp80
  %square = fmul x86_fp80 %wide, %wide
  %result = fptrunc x86_fp80 %square to double
  ret double %result
}

; CHECK-LABEL: @own(
; CHECK: fmul x86_fp80
define double @own(double %x) {
  %wide = fpext double %x to x86_fp80
  %square = fmul x86_fp80 %wide, %wide
  %result = fptrunc x86_fp80 %square to double
  ret double %result
}
