; A Fortran variable is declared with the alignment that the optimiser assumes for it.
; RUN: %opt -passes=ferry-align-static-variables %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK: @large = internal global [100 x i32] zeroinitializer, align 16
@large = internal global [100 x i32] zeroinitializer
; CHECK: @small = global [2 x i32] zeroinitializer, align 4
@small = global [2 x i32] zeroinitializer
; CHECK: @stated = global [100 x i32] zeroinitializer, align 8
@stated = global [100 x i32] zeroinitializer, align 8
; CHECK: @elsewhere = external global [100 x i32]{{$}}
@elsewhere = external global [100 x i32]

!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171, \22fortran\22: true}"}
