; An update that the GPU can do in one step needs no loop.
; RUN: %opt -passes=ferry-use-native-atomics %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @reals(
; CHECK: atomicrmw fadd ptr %place, double -2.0
; CHECK: atomicrmw umin ptr %place, i32
; CHECK: atomicrmw max ptr %place, i32
; CHECK: atomicrmw fmax ptr %place, half
define void @reals(ptr %place, float %value) {
  atomicrmw fsub ptr %place, double 2.0 monotonic
  atomicrmw fmax ptr %place, float %value monotonic
  atomicrmw fmax ptr %place, half 1.0 monotonic
  ret void
}

; CHECK-LABEL: @adds(
; CHECK-NOT: cmpxchg
; CHECK: atomicrmw add ptr %place, i64 %value
; CHECK-NOT: cmpxchg
define void @adds(ptr %place, i64 %guess, i64 %value) {
start:
  br label %loop
loop:
  %old = phi i64 [ %guess, %start ], [ %found, %loop ]
  %new = add i64 %value, %old
  %outcome = cmpxchg ptr %place, i64 %old, i64 %new monotonic monotonic
  %found = extractvalue { i64, i1 } %outcome, 0
  %done = extractvalue { i64, i1 } %outcome, 1
  br i1 %done, label %end, label %loop
end:
  ret void
}

; CHECK-LABEL: @subtracts_itself(
; CHECK: cmpxchg
define void @subtracts_itself(ptr %place, i64 %guess, i64 %value) {
start:
  br label %loop
loop:
  %old = phi i64 [ %guess, %start ], [ %found, %loop ]
  %new = sub i64 %value, %old
  %outcome = cmpxchg ptr %place, i64 %old, i64 %new monotonic monotonic
  %found = extractvalue { i64, i1 } %outcome, 0
  %done = extractvalue { i64, i1 } %outcome, 1
  br i1 %done, label %end, label %loop
end:
  ret void
}
