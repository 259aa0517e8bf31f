; A kernel's name has the unit's id, where the compiler has put the numbers of a file on a disk.
; RUN: %opt -passes=ferry-name-kernels %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK: @.offloading.entry_name = {{.*}} c"__omp_offloading_ab_1_solve_l12\00"
@.offloading.entry_name = internal constant [37 x i8] c"__omp_offloading_803_1f2e3_solve_l12\00"
; CHECK: @table_ab_decl_tgt_ref_ptr =
@table_1f2e3_decl_tgt_ref_ptr = weak global ptr null
; CHECK: @public_1f_decl_tgt_ref_ptr =
@public_1f_decl_tgt_ref_ptr = weak global ptr null

; CHECK: define void @__omp_offloading_ab_1_solve_l12(
define void @__omp_offloading_803_1f2e3_solve_l12() {
  ret void
}

; A header may have a region of the same name and line.
; CHECK: define void @__omp_offloading_ab_0_solve_l12(
define void @__omp_offloading_803_10_solve_l12() {
  ret void
}

!omp_offload.info = !{!0, !1}
!0 = !{i32 0, i32 2051, i32 127715, !"solve", i32 12, i32 0, i32 1}
!1 = !{i32 0, i32 2051, i32 16, !"solve", i32 12, i32 0, i32 0}
!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171, \22static_variables\22: [\22table\22]}"}
