; An exchange's success becomes 1, and its old value keeps its sign.
; RUN: %opt -passes=ferry-extend-comparison-results %s | %check
target triple = "x86_64-pc-linux-gnu"

; CHECK: sext i32 %old to i64
; CHECK: zext i1 %success to i64
define i64 @exchange(ptr %x) {
  %pair = cmpxchg ptr %x, i32 0, i32 1 monotonic monotonic
  %old = extractvalue { i32, i1 } %pair, 0
  %success = extractvalue { i32, i1 } %pair, 1
  %v = sext i32 %old to i64
  %r = sext i1 %success to i64
  %sum = add i64 %v, %r
  ret i64 %sum
}
