! `target update` takes a common block, and `declare target` a function that has no interface. The device's
! copy of a block has the values of its `block data`.
! REQUIRES: flang, gpu
! BUILD: %fc -cpp -DVALUES -c %s -o %t.o && %fc -cpp %s %t.o -o %t
! RUN: %run
#ifdef VALUES
block data values
  common /weights/ factor, shift
  !$omp declare target(/weights/)
  data factor, shift /5, 6/
end block data
#else
function weigh(x)
  common /weights/ factor, shift
  !$omp declare target(/weights/)
  !$omp declare target
  weigh = factor * x + shift
end function

subroutine advance()
  common /weights/ factor, shift
  common /state/ field(4), steps
  external weigh
  !$omp declare target(weigh, /weights/)
  !$omp target map(steps)
  field(2) = weigh(field(1))
  steps = steps + 1
  !$omp end target
end subroutine

program updated_blocks
  common /weights/ factor, shift
  common /state/ field(4), steps
  real, external :: weigh
  !$omp declare target(/weights/)
  !$omp declare target(weigh)
  real :: other
  field = 1
  call advance()
  if (field(2) /= 11) error stop 4
  field = 1
  steps = 0
  ! Nothing is mapped yet.
  !$omp target update from(/state/)
  if (any(field /= 1)) error stop 1
  !$omp target enter data map(alloc: /state/, other)
  factor = 3
  shift = 4
  other = 5
  !$omp target update to(/weights/, other, /state/) nowait depend(out: other)
  !$omp taskwait
  call advance()
  other = 0
  !$omp target update from(/state/) if(target update: other > 0)
  if (steps /= 0) error stop 2
  !$omp target update from(present: /state/, other)
  if (field(2) /= 7 .or. steps /= 1 .or. other /= 5) error stop 3
  !$omp target exit data map(release: /state/, other)
end program
#endif
