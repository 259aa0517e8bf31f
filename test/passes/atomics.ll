; No atomic is left on the stack, and a loop that only polls sleeps.
; RUN: %opt -passes=ferry-stack-atomics,ferry-spin-loops %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @kernel(
; CHECK: load i32, ptr %own
; CHECK: store i32 {{.*}}, ptr %own
; CHECK-NEXT: atomicrmw add ptr %mapped
define void @kernel(ptr %mapped) "kernel" {
  %own = alloca i32
  atomicrmw add ptr %own, i32 1 monotonic
  atomicrmw add ptr %mapped, i32 1 monotonic
  call void @anywhere(ptr %own)
  ret void
}

; CHECK-LABEL: @anywhere(
; CHECK: call i1 @llvm.nvvm.isspacep.local(ptr %place)
; CHECK: store i32 {{.*}}, ptr %place
; CHECK: atomicrmw add ptr %place
define void @anywhere(ptr %place) {
  atomicrmw add ptr %place, i32 1 monotonic
  ret void
}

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
