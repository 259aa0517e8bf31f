! A `complex(8)` is too wide for one atomic instruction, and for a kernel's parameter. An array may have no width.
! REQUIRES: flang, gpu
! RUN: %run
program wide_scalars
  implicit none
  complex(8) :: total, seen
  integer :: i, nothing(0), count
  total = (4, 8)
  !$omp target teams distribute parallel do map(total)
  do i = 1, 300
    !$omp atomic
    total = total + (1d0, 2d0)
  end do
  if (total /= (304, 608)) error stop 1
  !$omp parallel do num_threads(2)
  do i = 1, 4
    !$omp atomic
    total = total - (1d0, 2d0)
  end do
  if (total /= (300, 600)) error stop 2

  !$omp target data map(to: total)
  total = (1, 2)
  !$omp target firstprivate(total) map(from: seen)
  seen = total
  !$omp end target
  !$omp end target data
  if (seen /= (1, 2)) error stop 3

  count = 0
  !$omp target parallel do reduction(+: nothing, count)
  do i = 1, 3
    nothing = nothing + 1
    count = count + 1
  end do
  if (count /= 3) error stop 4
end program
