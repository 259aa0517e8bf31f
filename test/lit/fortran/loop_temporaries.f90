! Each thread of a `teams loop` counts the rounds of its inner loops by itself. The array of run-time size keeps
! the optimiser from hiding a shared count in registers.
! REQUIRES: flang, gpu
! RUN: env FERRY_CPU_JITTER=1 %run
! RUN: env OMP_TARGET_OFFLOAD=disabled %run
program loop_temporaries
  implicit none
  integer :: totals(3)
  totals = 1
  call add_combined(totals)
  if (any(totals /= 67)) error stop 1
  call add_separately(totals)
  if (any(totals /= 133)) error stop 2
contains
  subroutine add_combined(totals)
    integer :: totals(:), i, j
    !$omp target teams loop private(j) reduction(+: totals)
    do i = 1, 66
      do j = 1, 5
        totals(mod(i, 3) + 1) = totals(mod(i, 3) + 1) + 1
        if (j == 3) exit
      end do
    end do
  end subroutine

  subroutine add_separately(totals)
    integer :: totals(:), i, j
    !$omp target map(totals)
    !$omp teams loop reduction(+: totals)
    do i = 1, 66
      do j = 1, 5
        totals(mod(i, 3) + 1) = totals(mod(i, 3) + 1) + 1
        if (j == 3) exit
      end do
    end do
    !$omp end target
  end subroutine
end program
