; Only kernels stay visible outside the image.
; RUN: %opt -passes=ferry-hide-procedures %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK: define hidden void @procedure()
define void @procedure() {
  ret void
}

; CHECK: define protected ptx_kernel void @kernel()
define protected ptx_kernel void @kernel() "kernel" {
  ret void
}

!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171, \22fortran\22: true}"}
