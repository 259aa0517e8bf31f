; A launch gets its file and line, though flang passes none. A location of another shape stops the build.
; RUN: %opt -passes=ferry-locate-fortran-constructs %s | %check
; RUN: sed 's/(ptr @location/(ptr null/' %s | %fails %opt -passes=ferry-locate-fortran-constructs 2>&1 | %check --check-prefix=REFUSED
target triple = "x86_64-pc-linux-gnu"

@unknown = private constant [23 x i8] c";unknown;unknown;0;0;;\00"
@location = private constant { i32, i32, i32, i32, ptr } { i32 0, i32 2, i32 0, i32 22, ptr @unknown }
@.step.region_id = weak constant i8 0

; CHECK: [[TEXT:@[0-9]+]] = {{.*}} c";solver.f90;unknown;12;0;;\00"
; CHECK: [[LOCATION:@[0-9]+]] = {{.*}} { i32 {{[1-9][0-9]*}}, i32 2, i32 0, i32 26, ptr [[TEXT]] }
; CHECK: call i32 @__tgt_target_kernel(ptr [[LOCATION]],
; REFUSED: the pass was ferry-locate-fortran-constructs
define void @caller() {
  call i32 @__tgt_target_kernel(ptr @location, i64 -1, i32 0, i32 0, ptr @.step.region_id, ptr null)
  ret void
}

define internal void @step() !dbg !3 {
  ret void
}

declare i32 @__tgt_target_kernel(ptr, i64, i32, i32, ptr, ptr)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "solver.f90", directory: "/home/me")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "step", file: !1, line: 12, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171, \22fortran\22: true}"}
