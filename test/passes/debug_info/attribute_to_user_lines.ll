; Code from a library's header takes the user's line.
; RUN: %opt -passes=ferry-attribute-to-user-lines %s | %check
; RUN: %opt -passes='lto<O0>' %s | %check --check-prefix=LINK
target triple = "nvptx64-nvidia-cuda"

; CHECK: store volatile i32 1, ptr %p, {{.*}}!dbg [[CALL:![0-9]+]]
; CHECK: store volatile i32 2, ptr %p, {{.*}}!dbg [[OWN_HEADER:![0-9]+]]
; CHECK-DAG: [[CALL]] = !DILocation(line: 12, scope: [[USER:![0-9]+]])
; CHECK-DAG: [[USER]] = distinct !DISubprogram(name: "user"
; CHECK-DAG: [[OWN_HEADER]] = !DILocation(line: 30, scope: !{{[0-9]+}}, inlinedAt: [[CALL]])
; LINK-NOT: !DILocation(line: 900
; LINK: !DILocation(line: 12
; LINK-NOT: !DILocation(line: 900
define void @user(ptr %p) !dbg !10 {
  store volatile i32 1, ptr %p, !dbg !21
  store volatile i32 2, ptr %p, !dbg !23
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!4}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "main.cpp", directory: "/home/me")
!2 = !DIFile(filename: "include/c++/12/vector", directory: "/opt/gcc")
!3 = !DIFile(filename: "grid.h", directory: "/home/me")
!4 = !{i32 2, !"Debug Info Version", i32 3}
!6 = !DISubroutineType(types: !{})
!10 = distinct !DISubprogram(name: "user", file: !1, type: !6, spFlags: DISPFlagDefinition, unit: !0)
!11 = distinct !DISubprogram(name: "library", file: !2, type: !6, spFlags: DISPFlagDefinition, unit: !0)
!12 = distinct !DISubprogram(name: "helper", file: !3, type: !6, spFlags: DISPFlagDefinition, unit: !0)
!20 = !DILocation(line: 12, scope: !10)
!21 = !DILocation(line: 900, scope: !11, inlinedAt: !20)
!22 = !DILocation(line: 30, scope: !12, inlinedAt: !20)
!23 = !DILocation(line: 900, scope: !11, inlinedAt: !22)
