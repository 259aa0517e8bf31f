; An error that the tool's own handler takes still ends the link. `opt` stops at an error anyway, so this shows
; only that the message passes through; test/tools/test_refusals.py has the real linker.
; RUN: %fails %opt -passes=ferry-stop-at-link-errors,ferry-refuse-long-doubles %s 2>&1 | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK: error: {{.*}}a GPU has no 'long double'
define double @own(double %x) {
  %wide = fpext double %x to fp128
  %result = fptrunc fp128 %wide to double
  ret double %result
}
