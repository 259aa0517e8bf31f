! Common blocks, equivalences and assumed-size arrays in clauses and kernels.
! REQUIRES: flang, gpu
! RUN: %run
program legacy_storage
  implicit none
  integer :: numbers(6) = [1, 2, 3, 4, 5, 6]
  call common_members
  call equivalenced_copies
  call assumed_size(numbers)
  if (any(numbers /= [1, 2, 30, 4, 5, 6])) error stop 1
contains
  subroutine common_members
    integer :: first, table(20), seen
    complex(8) :: phase
    common /shared_block/ phase, first, table
    table = 1
    table(3) = 7
    first = 2
    !$omp target map(table(2:4), first, phase) map(from: seen)
    seen = table(3) + first
    table(3) = 8
    phase = (3, 4)
    !$omp end target
    if (seen /= 9 .or. any(table(2:4) /= [1, 8, 1]) .or. phase /= (3, 4)) error stop 2
    !$omp target data map(table) use_device_addr(table)
    !$omp target has_device_addr(table)
    table(5) = 6
    !$omp end target
    !$omp end target data
    if (table(5) /= 6) error stop 3
  end subroutine

  subroutine equivalenced_copies
    complex(8) :: last, row(4)
    equivalence(last, row(3))
    integer :: i
    row = 0
    !$omp target parallel do lastprivate(last)
    do i = 1, 7
      last = cmplx(i, 2 * i, 8)
    end do
    if (last /= (7, 14)) error stop 4
  end subroutine

  subroutine assumed_size(values)
    integer :: values(*)
    !$omp target data map(values(2:4))
    values(3) = -1
    !$omp target
    values(3) = 10 * values(3)
    !$omp end target
    !$omp end target data
  end subroutine
end program
