; An annotated virtual function gets its key and is kept, as is a thunk.
; RUN: %opt -passes=ferry-mark-virtual-functions %s | %check
target triple = "nvptx64-nvidia-cuda"

@text = private constant [23 x i8] c"ferry.virtual_function\00"
@llvm.global.annotations = appending global [1 x { ptr, ptr }] [{ ptr, ptr } { ptr @area, ptr @text }]

; CHECK-NOT: llvm.global.annotations
; CHECK: @llvm.used = appending global [2 x ptr] [ptr @area, ptr @_ZThn8_area]
; CHECK: define void @other() {
; CHECK-COUNT-2: "ferry-virtual-key"="{{[0-9]+}}"
define internal void @area() {
  ret void
}

define void @_ZThn8_area() {
  ret void
}

define void @other() {
  ret void
}

!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171}"}
