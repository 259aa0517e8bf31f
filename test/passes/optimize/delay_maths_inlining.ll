; Equal calls of a long maths function become one before it is inlined.
; RUN: awk '{ for (n = /; REPEATED/ ? 40 : 1; n > 0; --n) print }' %s > %t
; RUN: %opt -passes='ferry-delay-maths-inlining,always-inline,function(early-cse)' %t | %check --check-prefix=MERGED
target triple = "nvptx64-nvidia-cuda"

; MERGED: %first = call double @__nv_tan(
; MERGED-NEXT: %sum = fadd double %first, %first
define double @twice(double %x) {
  %first = call double @__nv_tan(double %x)
  %second = call double @__nv_tan(double %x)
  %sum = fadd double %first, %second
  ret double %sum
}

define internal double @__nv_tan(double %x) alwaysinline {
entry:
  fadd double %x, %x ; REPEATED
  br label %end
end:
  ret double %x
}
