; An array of bytes is aligned for any number that it may hold.
; RUN: %opt -passes=ferry-align-equivalences %s | %check
target triple = "x86_64-pc-linux-gnu"

; CHECK: @storage = global [12 x i8] zeroinitializer, align 8
@storage = global [12 x i8] zeroinitializer
; CHECK: @block = common global [56 x i8] zeroinitializer, align 4
@block = common global [56 x i8] zeroinitializer, align 4
; CHECK: @text = constant [2 x i8] c"ab"{{$}}
@text = constant [2 x i8] c"ab"

; CHECK: alloca [40 x i8], align 16
define void @procedure() {
  %storage = alloca [40 x i8], align 1
  ret void
}

!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171, \22fortran\22: true}"}
