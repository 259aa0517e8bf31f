; On a GPU a loop loses its demand for vectors, and keeps its other properties. On the host it keeps all,
; unless it is in a target region.
; RUN: %opt -mtriple=nvptx64-nvidia-cuda -passes=ferry-drop-simd-hints %s | %check
; RUN: %opt -mtriple=x86_64-pc-linux-gnu -passes=ferry-drop-simd-hints %s | %check --check-prefix=HOST
; RUN: sed s/two_ways/__omp_offloading_/ %s | %opt -mtriple=x86_64-pc-linux-gnu -passes=ferry-drop-simd-hints | %check
; RUN: %opt -mtriple=nvptx64-nvidia-cuda -passes='default<O2>' %s 2>&1 | %check --check-prefix=QUIET

; CHECK: br i1 %again, label %loop, label %latch, !llvm.loop [[LOOP:![0-9]+]]
; CHECK: br i1 %more, label %loop, label %done, !llvm.loop [[LOOP]]
; CHECK: [[LOOP]] = distinct !{[[LOOP]], [[UNROLL:![0-9]+]]}
; CHECK: [[UNROLL]] = !{!"llvm.loop.unroll.disable"}
; HOST: !"llvm.loop.vectorize.enable", i1 true
; QUIET-NOT: loop not vectorized
; QUIET: define
define void @two_ways_back() {
entry:
  br label %loop
loop:
  %again = call i1 @decide()
  br i1 %again, label %loop, label %latch, !llvm.loop !0
latch:
  %more = call i1 @decide()
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

declare i1 @decide()

!0 = distinct !{!0, !1, !2}
!1 = !{!"llvm.loop.vectorize.enable", i1 true}
!2 = !{!"llvm.loop.unroll.disable"}

!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171}"}
