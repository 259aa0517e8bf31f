; A pointer in an object that a kernel only reads becomes a parameter of a further version.
; RUN: %opt -passes=ferry-preload-arguments %s | %check --implicit-check-not=writer_preloaded --implicit-check-not=watcher_preloaded
target triple = "nvptx64-nvidia-cuda"

@reader_ferry_facts = constant [15 x i32] [i32 1, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0]
@writer_ferry_facts = constant [15 x i32] [i32 1, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0]
@watcher_ferry_facts = constant [15 x i32] [i32 1, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0]

; The parameter, the offset and the size.
; CHECK: @reader_ferry_preloads = {{.*}} [i32 1, i32 8, i32 8]

define void @reader(ptr %hidden, ptr %object) "kernel" {
  %member = getelementptr i8, ptr %object, i64 8
  %data = load ptr, ptr %member
  store i32 1, ptr %data
  ret void
}

define void @writer(ptr %hidden, ptr %object) "kernel" {
  %data = load ptr, ptr %object
  store i32 1, ptr %data
  store ptr null, ptr %object
  ret void
}

; It could learn that another kernel has changed the object.
define void @watcher(ptr %hidden, ptr %object, ptr %flag) "kernel" {
  %seen = load atomic i32, ptr %flag acquire, align 4
  %data = load ptr, ptr %object
  store i32 %seen, ptr %data
  ret void
}

; CHECK: define {{.*}} @reader_preloaded(ptr %0, ptr %1, ptr %2)
; CHECK-NEXT: store i32 1, ptr %2
