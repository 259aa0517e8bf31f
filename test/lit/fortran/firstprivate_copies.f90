! A firstprivate variable has the value that the host had at the construct, with `nowait` or when it is mapped.
! REQUIRES: flang, gpu
! BUILD: %fc %s -o %t
! RUN: %run
program firstprivate_copies
  implicit none
  type :: pair
    real(8) :: first, second
  end type
  real(8) :: results(10, 4), weights(3), scratch(2), number
  real(8), allocatable :: offsets(:)
  type(pair) :: both
  integer :: i, column

  allocate (offsets(2))
  !$omp target enter data map(alloc: results)
  do column = 1, 4
    weights = column
    offsets = 10 * column
    !$omp target teams distribute parallel do nowait firstprivate(weights, offsets) private(scratch)
    do i = 1, 5
      scratch = weights(3) + offsets
      results(i, column) = scratch(2)
    end do
    both = pair(column, 10 * column)
    !$omp target teams distribute parallel do nowait firstprivate(both)
    do i = 6, 10
      results(i, column) = both%first + both%second
    end do
  end do
  !$omp taskwait
  !$omp target exit data map(from: results)
  if (any(results /= spread([11, 22, 33, 44], 1, 10))) error stop 1

  number = 4
  !$omp target data map(to: weights, offsets, both, number)
  weights = 1
  offsets = 2
  both%second = 3
  number = 5
  !$omp target firstprivate(weights, offsets, both, number) map(from: scratch)
  scratch = [weights(2) + offsets(2), both%second + number]
  weights = 0
  !$omp end target
  !$omp end target data
  if (scratch(1) /= 3 .or. any(weights /= 1)) error stop 2
  if (scratch(2) /= 8) error stop 3
  call copy_for_each_team
contains
  subroutine copy_for_each_team
    type(pair), allocatable :: held
    integer :: sums(2), k
    held = pair(2, 3)
    sums = 0
    !$omp target teams loop firstprivate(held) reduction(+: sums)
    do k = 1, 300
      sums = sums + [held%first, held%second]
    end do
    if (any(sums /= [600, 900])) error stop 4
  end subroutine
end program
