; Maths that the GPU lacks becomes calls to the C library's functions. Text with those names stays.
; RUN: %opt -passes=ferry-call-maths-library %s | %check
; RUN: sed 's/nvptx64-nvidia-cuda/x86_64-pc-linux-gnu/' %s | %opt -passes=ferry-call-maths-library | %check --check-prefix=HOST
target triple = "nvptx64-nvidia-cuda"

; CHECK: @text = constant [14 x i8] c"@llvm.sin.f64("
@text = constant [14 x i8] c"@llvm.sin.f64("

define void @calls(double %x, float %y, i32 %n) {
  ; CHECK: call double @sin(double %x)
  ; HOST: call double @llvm.sin.f64(double %x)
  call double @llvm.sin.f64(double %x)
  ; CHECK: call float @__ferry_powif(float %y, i32 %n)
  call float @llvm.powi.f32.i32(float %y, i32 %n)
  ; CHECK: [[LONG:%.*]] = call i64 @lround(double %x)
  ; CHECK: trunc i64 [[LONG]] to i32
  call i32 @llvm.lround.i32.f64(double %x)
  ; CHECK: call float @frexpf(float %y, ptr [[EXPONENT:%.*]])
  ; CHECK: load i32, ptr [[EXPONENT]]
  call { float, i32 } @llvm.frexp.f32.i32(float %y)
  ; CHECK: call double @fmod(double %x, double %x)
  frem double %x, %x
  ; CHECK: call double @llvm.sqrt.f64(double %x)
  call double @llvm.sqrt.f64(double %x)
  ret void
}
