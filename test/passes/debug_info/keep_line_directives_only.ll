; Flang's line tables become directives.
; RUN: %opt -passes=ferry-keep-line-directives-only %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK: [[UNIT:![0-9]+]] = distinct !DICompileUnit({{.*}}emissionKind: DebugDirectivesOnly
; CHECK-NOT: DICompileUnit
; CHECK: !DISubprogram(name: "step", {{.*}}unit: [[UNIT]])
define void @step() !dbg !3 {
  ret void, !dbg !DILocation(line: 13, scope: !3)
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "solver.f90", directory: "/home/me")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "step", file: !1, line: 12, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171, \22fortran\22: true}"}
