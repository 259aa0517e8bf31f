; A call that promises a defined result stays under the condition that makes it so.
; RUN: %opt -passes='function(speculative-execution)' %s | %check
target triple = "nvptx64-nvidia-cuda"

; CHECK: within:
; CHECK: call noundef i64 @llvm.umin
define i64 @share(i64 %offset, i64 %count, i64 %most) {
start:
  %has_any = icmp ult i64 %offset, %count
  br i1 %has_any, label %within, label %end
within:
  %rest = sub nuw i64 %count, %offset
  %some = call noundef i64 @llvm.umin.i64(i64 %rest, i64 %most)
  br label %end
end:
  %size = phi i64 [ %some, %within ], [ 0, %start ]
  ret i64 %size
}
