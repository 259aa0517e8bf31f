; A masked pointer is the pointer at a distance.
; RUN: %opt -passes=ferry-expand-pointer-masks %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: define ptr @align
; CHECK-NEXT: [[ADDRESS:%.*]] = ptrtoint ptr %pointer to i64
; CHECK-NEXT: [[MASKED:%.*]] = and i64 [[ADDRESS]], -8
; CHECK-NEXT: [[DISTANCE:%.*]] = sub i64 [[MASKED]], [[ADDRESS]]
; CHECK-NEXT: getelementptr i8, ptr %pointer, i64 [[DISTANCE]]
define ptr @align(ptr %pointer) {
  %aligned = call ptr @llvm.ptrmask.p0.i64(ptr %pointer, i64 -8)
  ret ptr %aligned
}

!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171}"}
