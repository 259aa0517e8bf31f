; A use of `long double` is refused.
; RUN: %fails %opt -passes=ferry-refuse-long-doubles %s 2>&1 | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK: error: {{.*}}a GPU has no 'long double'
define double @own(double %x) {
  %wide = fpext double %x to x86_fp80
  %square = fmul x86_fp80 %wide, %wide
  %result = fptrunc x86_fp80 %square to double
  ret double %result
}
