; Code that reaches a function through one without lines still has its first function's scope, which LLVM refuses.
; RUN: %opt -passes=always-inline,ferry-repair-line-scopes,verify %s | %check
; RUN: %opt -passes=always-inline -disable-verify %s | %opt -passes=verify 2>&1 | %check --check-prefix=BROKEN
target triple = "nvptx64-nvidia-cuda"

; BROKEN: wrong subprogram
; CHECK: define void @kernel(ptr %p) !dbg [[KERNEL:![0-9]+]]
; CHECK: store volatile i32 1, ptr %p, {{.*}}!dbg [[LINE:![0-9]+]]
; CHECK-DAG: [[LINE]] = !DILocation(line: 7, scope: !{{[0-9]+}}, inlinedAt: [[PLACE:![0-9]+]])
; CHECK-DAG: [[PLACE]] = !DILocation(line: 0, scope: [[KERNEL]])
define void @kernel(ptr %p) !dbg !10 {
  call void @outlined(ptr %p)
  ret void
}

define internal void @outlined(ptr %p) alwaysinline {
  store volatile i32 1, ptr %p, !dbg !20
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: DebugDirectivesOnly)
!1 = !DIFile(filename: "main.f90", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!10 = distinct !DISubprogram(name: "kernel", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!11 = distinct !DISubprogram(name: "origin", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!20 = !DILocation(line: 7, scope: !11)
