; An ordered update becomes a relaxed one between fences, with each version of LLVM.
; RUN: %opt -passes=ferry-fence-ordered-atomics %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @update(
; CHECK-NEXT: call void @llvm.nvvm.membar.gl()
; CHECK-NEXT: atomicrmw add ptr %flag, i32 1 monotonic
; CHECK-NEXT: atomicrmw add ptr %flag, i32 2 monotonic
; CHECK-NEXT: call void @llvm.nvvm.membar.gl()
; CHECK-NEXT: atomicrmw add ptr %flag, i32 3 monotonic
; CHECK-NEXT: ret void
define void @update(ptr %flag) {
  atomicrmw add ptr %flag, i32 1 release
  atomicrmw add ptr %flag, i32 2 acquire
  atomicrmw add ptr %flag, i32 3 monotonic
  ret void
}
