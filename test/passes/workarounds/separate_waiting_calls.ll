; A call in which threads may wait is followed by a loop, so that the assembler does not take the warp to be
; together at the next shuffle or barrier.
; RUN: %opt -passes=ferry-separate-waiting-calls %s | %check
target triple = "nvptx64-nvidia-cuda"

define void @wait(ptr %flag) {
  br label %again
again:
  %set = load volatile i1, ptr %flag
  br i1 %set, label %done, label %again
done:
  ret void
}

; CHECK-LABEL: @wait_below(
; CHECK-NOT: activemask
define void @wait_below(ptr %flag) {
  call void @wait(ptr %flag)
  ret void
}

define void @compute() {
  ret void
}

; CHECK-LABEL: @with_shuffle(
; CHECK: call void @compute()
; CHECK-NEXT: call void @wait_below
; CHECK-NEXT: br label %[[LOOP:.*]]
; CHECK: [[LOOP]]:
; CHECK-NEXT: activemask
; CHECK: br i1 %{{.*}}, label %[[LOOP]], label
; CHECK: shfl.sync
define i32 @with_shuffle(ptr %flag) {
  call void @compute()
  call void @wait_below(ptr %flag)
  %value = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 1, i32 0, i32 31)
  ret i32 %value
}

declare i32 @llvm.nvvm.shfl.sync.idx.i32(i32, i32, i32, i32)
