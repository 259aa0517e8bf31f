; A type's table becomes its key. A bound procedure and an indirect one get their keys, and are kept.
; RUN: %opt -passes=ferry-replace-type-tables %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK: @_QMmEXdtXnode = linkonce_odr constant i64 -{{[0-9]+}}
@_QMmEXdtXnode = linkonce_odr constant { ptr, ptr } { ptr @_QMmEXvXnode, ptr @_QMmEXdtXnode }
@_QMmEXvXnode = linkonce_odr constant [2 x { i64, ptr }] [{ i64, ptr } { i64 ptrtoint (ptr @bound to i64), ptr null },
                                                           { i64, ptr } { i64 ptrtoint (ptr @inherited to i64), ptr null }]

; CHECK: @llvm.used = appending global [2 x ptr] [ptr @pointed_at, ptr @bound]
; CHECK: define void @other() {
; CHECK-COUNT-2: "ferry-virtual-key"="{{[0-9]+}}"
define void @bound() {
  ret void
}

define void @pointed_at() "ferry-indirect" {
  ret void
}

define void @other() {
  ret void
}

declare void @inherited()

!ferry.unit = !{!0}
!0 = !{!"{\22version\22: 3, \22id\22: 171, \22fortran\22: true}"}
