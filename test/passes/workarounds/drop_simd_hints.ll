; On a GPU a loop loses its demand for vectors, and keeps its other properties. On the host it keeps all,
; unless its iterations may share a private array.
; RUN: %opt -mtriple=nvptx64-nvidia-cuda -passes=ferry-drop-simd-hints %s | %check
; RUN: %opt -mtriple=x86_64-pc-linux-gnu -passes=ferry-drop-simd-hints %s | %check --check-prefix=HOST
; RUN: %opt -mtriple=nvptx64-nvidia-cuda -passes='default<O2>' %s 2>&1 | %check --check-prefix=QUIET

; CHECK: br i1 %again, label %loop, label %latch, !llvm.loop [[LOOP:![0-9]+]]
; CHECK: br i1 %more, label %loop, label %done, !llvm.loop [[LOOP]]
; CHECK: [[LOOP]] = distinct !{[[LOOP]], [[UNROLL:![0-9]+]]}
; CHECK: [[UNROLL]] = !{!"llvm.loop.unroll.disable"}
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

; HOST-LABEL: @arrays(
; HOST: label %sweep, label %scatter, !llvm.loop [[SWEEP:![0-9]+]]
; HOST: label %scatter, label %reuse, !llvm.loop [[SCATTER:![0-9]+]]
; HOST: label %reuse, label %done, !llvm.loop [[REUSE:![0-9]+]]
; HOST: [[DEMAND:![0-9]+]] = !{!"llvm.loop.vectorize.enable", i1 true}
; HOST: [[SWEEP]] = distinct !{[[SWEEP]], [[DEMAND]]}
; HOST: [[SCATTER]] = distinct !{[[SCATTER]], [[DEMAND]]}
; HOST: [[REUSE]] = distinct !{[[REUSE]]}
define void @arrays(ptr %shared) {
entry:
  %own = alloca [64 x i32]
  br label %sweep
sweep:
  %i = phi i64 [ 0, %entry ], [ %i.next, %sweep ]
  %element = getelementptr i32, ptr %own, i64 %i
  store i32 1, ptr %element
  %i.next = add nuw nsw i64 %i, 1
  %i.more = icmp ult i64 %i.next, 64
  br i1 %i.more, label %sweep, label %scatter, !llvm.loop !3
scatter:
  %j = call i64 @choose()
  %chosen = getelementptr i32, ptr %shared, i64 %j
  store i32 2, ptr %chosen
  %j.more = call i1 @decide()
  br i1 %j.more, label %scatter, label %reuse, !llvm.loop !4
reuse:
  %k = call i64 @choose()
  %bin = getelementptr i32, ptr %own, i64 %k
  store i32 3, ptr %bin
  %k.more = call i1 @decide()
  br i1 %k.more, label %reuse, label %done, !llvm.loop !5
done:
  ret void
}

declare i1 @decide()
declare i64 @choose()

!0 = distinct !{!0, !1, !2}
!1 = !{!"llvm.loop.vectorize.enable", i1 true}
!2 = !{!"llvm.loop.unroll.disable"}
!3 = distinct !{!3, !1}
!4 = distinct !{!4, !1}
!5 = distinct !{!5, !1}

!ferry.unit = !{!99}
!99 = !{!"{\22version\22: 3, \22id\22: 171}"}
