! A `teams loop` with an `exit` in it reduces an array of run-time size.
! REQUIRES: flang, gpu
! RUN: env FERRY_CPU_JITTER=1 %run
program reductions_with_jumps
  implicit none
  integer :: totals(3)
  totals = 1
  call add_up(totals)
  if (any(totals /= 67)) error stop 1
contains
  subroutine add_up(totals)
    integer :: totals(:), i, j
    !$omp target teams loop private(j) reduction(+: totals)
    do i = 1, 66
      do j = 1, 5
        totals(mod(i, 3) + 1) = totals(mod(i, 3) + 1) + 1
        if (j == 3) exit
      end do
    end do
  end subroutine
end program
