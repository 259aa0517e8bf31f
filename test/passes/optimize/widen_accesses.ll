; Neighbours in a row are aligned in a copy of the code, which is taken if the array and the row's length allow it.
; RUN: %opt -passes=ferry-widen-accesses %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @pair_specialized(
; CHECK-DAG: and i64 %length, 3
; CHECK-DAG: ptrtoint ptr %rows
; CHECK: br i1 %{{.*}}, label %[[ALIGNED:[0-9]+]], label
; CHECK: store float 1.0{{.*}}, align 4
; CHECK: {{^}}[[ALIGNED]]:
; CHECK: store float 1.0{{.*}}, align 16
; CHECK: store float 2.0{{.*}}, align 4
define void @pair_specialized(ptr %hidden, ptr %rows, i64 %length) #0 {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %row = zext i32 %thread to i64
  %start = mul i64 %row, %length
  %first = getelementptr float, ptr %rows, i64 %start
  %second = getelementptr float, ptr %first, i64 1
  store float 1.0, ptr %first
  store float 2.0, ptr %second
  ret void
}

; No argument would make every thread's pair aligned.
; CHECK-LABEL: @stencil_specialized(
; CHECK-NOT: br
define void @stencil_specialized(ptr %hidden, ptr %data) #0 {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %first = getelementptr float, ptr %data, i32 %thread
  %second = getelementptr float, ptr %first, i64 1
  store float 1.0, ptr %first
  store float 2.0, ptr %second
  ret void
}

; CHECK: attributes
attributes #0 = { "kernel" "ferry-specialized" }
