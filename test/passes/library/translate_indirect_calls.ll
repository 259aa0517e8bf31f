; A call through a pointer looks it up, but only in a program that has indirect functions.
; RUN: %opt -passes=ferry-translate-indirect-calls %s | %check
; RUN: grep -v '^@__omp' %s | %opt -passes=ferry-translate-indirect-calls | %check --check-prefix=NONE
target triple = "nvptx64-nvidia-cuda"

@__omp_offloading_1_0_listed_l1 = protected constant ptr @listed

define void @listed() {
  ret void
}

; CHECK-LABEL: define void @caller(
; CHECK-NEXT: %[[FOUND:.*]] = call ptr @__llvm_omp_indirect_call_lookup(ptr %pointer)
; CHECK-NEXT: call void %[[FOUND]]()
; CHECK-NEXT: call void @listed()
; NONE: call void %pointer()
define void @caller(ptr %pointer) {
  call void %pointer()
  call void @listed()
  ret void
}
