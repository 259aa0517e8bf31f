; Only a variable that has a reference pointer is reached through it.
; RUN: %opt -passes=ferry-follow-link-variables %s | %check
target triple = "nvptx64-nvidia-cuda"

@linked = global [4 x i32] zeroinitializer
@linked_decl_tgt_ref_ptr = weak global ptr null
@entered = global i32 0

; CHECK-LABEL: define void @copy
; CHECK-NEXT: [[START:%.*]] = load ptr, ptr @linked_decl_tgt_ref_ptr
; CHECK-NEXT: [[SECOND:%.*]] = getelementptr i8, ptr [[START]], i64 4
; CHECK-NEXT: %value = load i32, ptr [[SECOND]]
; CHECK-NEXT: store i32 %value, ptr @entered
define void @copy() {
  %value = load i32, ptr getelementptr (i8, ptr @linked, i64 4)
  store i32 %value, ptr @entered
  ret void
}

!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171, \22fortran\22: true}"}
