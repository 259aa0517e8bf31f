! `scan` and `lastprivate(conditional)` give what the loop gives in sequence.
! REQUIRES: flang, gpu
! RUN: %run
! RUN: env OMP_TARGET_OFFLOAD=disabled %run
program loops_in_order
  implicit none
  integer :: sums(100), total, last, round, i
  total = 5
  !$omp target parallel do reduction(inscan, +: total) default(none) shared(sums)
  do i = 1, 100
    total = total + i
    !$omp scan inclusive(total)
    sums(i) = total
  end do
  if (any(sums /= [(5 + i * (i + 1) / 2, i = 1, 100)]) .or. total /= 5055) error stop 1

  total = 0
  !$omp target parallel map(total)
  !$omp do simd reduction(inscan, +: total)
  do i = 1, 100
    sums(i) = total
    !$omp scan exclusive(total)
    total = total + i
  end do
  !$omp end do simd
  !$omp end target parallel
  if (any(sums /= [(i * (i - 1) / 2, i = 1, 100)]) .or. total /= 5050) error stop 2

  do round = 1, 2
    !$omp target parallel do lastprivate(conditional: last) schedule(dynamic)
    do i = 1, 100
      if (i < 50 - 10 * round) last = i
    end do
    if (last /= 49 - 10 * round) error stop 3
  end do
end program
