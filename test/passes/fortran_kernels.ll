; Flang's module gets its mark, and so does a kernel of mode 3. A module of clang's gets neither.
; RUN: %opt -passes=ferry-fortran-kernels,ferry-fortran-kernels %s | %check
; RUN: sed 's/flang version/clang version/' %s | %opt -passes=ferry-fortran-kernels | %check --check-prefix=CLANG
target triple = "nvptx64-nvidia-cuda"

%Configuration = type { i8, i8, i8, i32, i32, i32, i32, i32, i32 }
%Environment = type { %Configuration, ptr, ptr }

; CHECK: @solo = {{.*}} i8 3, i32 1, i32 128, i32 0, i32 0, i32 8, i32 -1 }
; CHECK: @spmd = {{.*}} i8 2, i32 1, i32 128, i32 0, i32 0, i32 8, i32 1024 }
; CHECK: @__ferry_fortran = weak protected addrspace(1) global i32 1
; CHECK-NOT: @__ferry_fortran.
; CHECK: @llvm.used = {{.*}}@__ferry_fortran
; CLANG: @solo = {{.*}} i32 1024 }
; CLANG-NOT: @__ferry_fortran
@solo = addrspace(1) constant %Environment { %Configuration { i8 1, i8 1, i8 3, i32 1, i32 128, i32 0, i32 0, i32 8, i32 1024 }, ptr null, ptr null }
@spmd = constant %Environment { %Configuration { i8 0, i8 1, i8 2, i32 1, i32 128, i32 0, i32 0, i32 8, i32 1024 }, ptr null, ptr null }

define void @kernels() {
  call i32 @__kmpc_target_init(ptr addrspacecast (ptr addrspace(1) @solo to ptr), ptr null)
  call i32 @__kmpc_target_init(ptr @spmd, ptr null)
  ret void
}

declare i32 @__kmpc_target_init(ptr, ptr)

!llvm.ident = !{!0}
!0 = !{!"flang version 22.1.8"}
