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

; A library's loop compares the values itself.
; CHECK-LABEL: @adds_by_builtin(
; CHECK-NOT: cmpxchg
; CHECK: atomicrmw volatile fadd ptr %place, double %value seq_cst
; CHECK-NOT: cmpxchg
define i64 @adds_by_builtin(ptr %place, i64 %guess, double %value) {
start:
  br label %loop
loop:
  %old = phi i64 [ %guess, %start ], [ %found, %loop ]
  %real = bitcast i64 %old to double
  %sum = fadd double %real, %value
  %new = bitcast double %sum to i64
  %outcome = cmpxchg volatile ptr %place, i64 %old, i64 %new seq_cst seq_cst
  %found = extractvalue { i64, i1 } %outcome, 0
  %failed = icmp ne i64 %old, %found
  br i1 %failed, label %loop, label %end
end:
  ret i64 %found
}

; CHECK-LABEL: @keeps_least(
; CHECK: atomicrmw umin ptr %place, i32 %value
define void @keeps_least(ptr %place, i32 %guess, i32 %value) {
start:
  br label %loop
loop:
  %old = phi i32 [ %guess, %start ], [ %found, %loop ]
  %new = call i32 @llvm.umin.i32(i32 %value, i32 %old)
  %outcome = cmpxchg ptr %place, i32 %old, i32 %new monotonic monotonic
  %found = extractvalue { i32, i1 } %outcome, 0
  %done = icmp eq i32 %found, %old
  br i1 %done, label %end, label %loop
end:
  ret void
}

; CHECK-LABEL: @repeats_on_success(
; CHECK: cmpxchg
define void @repeats_on_success(ptr %place, i32 %guess, i32 %value) {
start:
  br label %loop
loop:
  %old = phi i32 [ %guess, %start ], [ %found, %loop ]
  %new = add i32 %value, %old
  %outcome = cmpxchg ptr %place, i32 %old, i32 %new monotonic monotonic
  %found = extractvalue { i32, i1 } %outcome, 0
  %done = icmp eq i32 %found, %old
  br i1 %done, label %loop, label %end
end:
  ret void
}
