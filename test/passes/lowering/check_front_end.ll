; The passes refuse a module, or a target region, that this release's front end has not seen.
; RUN: %opt -passes=ferry-check-front-end %s | %check
; RUN: sed '/^!ferry.unit/d' %s | %fails %opt -passes=ferry-check-front-end 2>&1 | %check --check-prefix=REFUSED
; RUN: sed 's/: 3,/: 2,/' %s | %fails %opt -passes=ferry-check-front-end 2>&1 | %check --check-prefix=REFUSED
; RUN: sed 's/.12]/[11]/' %s | %fails %opt -passes=ferry-check-front-end 2>&1 | %check --check-prefix=UNSEEN
; RUN: sed 's/false/true/' %s | %fails %opt -passes=ferry-check-front-end 2>&1 | %check --check-prefix=MODE
target triple = "x86_64-pc-linux-gnu"

; CHECK: !ferry.unit
; REFUSED: ferry: error: solver.c: this release's front-end plugin has not run on it
; UNSEEN: ferry: error: solver.c: the front-end plugin has not seen the target region on line 12
; MODE: the front end and the passes disagree on --llvm-device-runtime
source_filename = "solver.c"

!omp_offload.info = !{!0}
!0 = !{i32 0, i32 1, i32 2, !"solve", i32 12, i32 0, i32 0}
!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171, \22llvm_runtime\22: false, \22region_lines\22: [12]}"}
