; Maths that the GPU lacks, and the allocation of tasks, become calls into Ferry. Text with those names stays.
; RUN: %opt -passes=ferry-fortran-maths,ferry-fortran-tasks %s | %check
; RUN: sed 's/nvptx64-nvidia-cuda/x86_64-pc-linux-gnu/' %s | %opt -passes=ferry-fortran-maths,ferry-fortran-tasks \
; RUN:   | %check --check-prefix=HOST --implicit-check-not=__ferry
target triple = "nvptx64-nvidia-cuda"

; CHECK: @text = constant [14 x i8] c"@llvm.sin.f64("
@text = constant [14 x i8] c"@llvm.sin.f64("

define double @calls(double %x, float %y, i32 %n) {
  ; CHECK: %sine = call fast double @__ferry_sin_f64(double %x)
  ; HOST: %sine = call fast double @llvm.sin.f64(double %x)
  %sine = call fast double @llvm.sin.f64(double %x)
  ; CHECK: call float @__ferry_powi_f32_i32(float %y, i32 %n)
  call float @llvm.powi.f32.i32(float %y, i32 %n)
  ; CHECK: call i64 @__ferry_lround_i64_f64(double %x)
  call i64 @llvm.lround.i64.f64(double %x)
  ; CHECK: call double @llvm.sqrt.f64(double %x)
  call double @llvm.sqrt.f64(double %x)
  ; CHECK: call ptr @__ferry_fortran_task_alloc()
  call ptr @__kmpc_omp_task_alloc()
  ret double %sine
}

declare ptr @__kmpc_omp_task_alloc()

!llvm.ident = !{!0}
!0 = !{!"flang version 22.1.8"}
