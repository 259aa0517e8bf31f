; A Fortran variable of a fixed size moves from its loop into the frame.
; RUN: %opt -passes=ferry-hoist-fixed-variables %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK: entry:
; CHECK-NEXT: %work = alloca [4 x i32]
; CHECK-NOT: call {{.*}}@llvm.stack
define void @sweep(i1 %again) {
entry:
  br label %loop
loop:
  %mark = call ptr @llvm.stacksave.p0()
  %work = alloca [4 x i32]
  store i32 1, ptr %work
  call void @llvm.stackrestore.p0(ptr %mark)
  br i1 %again, label %loop, label %end
end:
  ret void
}

declare ptr @llvm.stacksave.p0()
declare void @llvm.stackrestore.p0(ptr)

!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171, \22fortran\22: true}"}
