; A loop that only polls sleeps.
; RUN: %opt -passes=ferry-relax-spin-loops %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @waits(
; CHECK: nanosleep
; CHECK-LABEL: @works(
; CHECK-NOT: nanosleep
define void @waits(ptr %flag) {
  br label %loop
loop:
  %seen = load atomic i8, ptr %flag monotonic, align 1
  %done = trunc i8 %seen to i1
  br i1 %done, label %end, label %loop
end:
  ret void
}

define void @works(ptr %flag, ptr %out) {
  br label %loop
loop:
  %seen = load atomic i8, ptr %flag monotonic, align 1
  store i8 %seen, ptr %out
  %done = trunc i8 %seen to i1
  br i1 %done, label %end, label %loop
end:
  ret void
}
