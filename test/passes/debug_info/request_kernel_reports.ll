; On request each kernel gets a variable that has the linker report on it.
; RUN: env FERRY_REPORT_KERNELS=on %opt -passes=ferry-request-kernel-reports,ferry-request-kernel-reports %s | %check
; RUN: %opt -passes=ferry-request-kernel-reports %s | %check --check-prefix=SILENT
target triple = "nvptx64-nvidia-cuda"

; CHECK: @step_ferry_report = {{.*}} c"solver.f90\00"
; CHECK-NOT: _ferry_report
; SILENT-NOT: _ferry_report
define void @step() "kernel" !dbg !3 {
  ret void
}

define void @step_specialized() "kernel" "ferry-specialized" {
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "solver.f90", directory: "/home/me")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "step", file: !1, line: 12, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
