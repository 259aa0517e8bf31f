; FERRY_PRINT_IR shows each pass that applies, in order, with the module where it has changed.
; RUN: env FERRY_PRINT_IR=on %opt -passes='default<O0>' -disable-output %s 2>&1 | %check
; RUN: env FERRY_PRINT_IR=maybe %opt -passes='default<O0>' -disable-output %s 2>&1 | %check --check-prefix=BAD
target triple = "nvptx64-nvidia-cuda"

; CHECK: ; *** IR after ferry-drop-simd-hints: no change ***
; CHECK: ; *** IR after ferry-mark-fortran-image ***
; CHECK: @__ferry_fortran
; CHECK: ; *** IR after ferry-attribute-to-user-lines: no change ***
; BAD: ferry: warning: ignoring FERRY_PRINT_IR='maybe'; use on or off
; BAD-NOT: IR after
define double @cosine(double %x) {
  %result = call double @llvm.cos.f64(double %x)
  ret double %result
}

!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171, \22fortran\22: true}"}
