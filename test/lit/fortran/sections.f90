! Sections of arrays of several dimensions, and the dependences of data constructs.
! REQUIRES: flang, gpu
! RUN: %run
program sections
  implicit none
  type :: holder
    integer, allocatable :: values(:, :, :)
  end type
  type(holder) :: held
  integer, allocatable :: a(:, :, :, :), wanted(:, :, :, :)
  integer :: fixed(6, 5), line(100), limits(2), i
  allocate (a(0:9, 4, -1:3, 2), held%values(5, 4, 3))

  a = 0
  held%values = 0
  !$omp target map(a(2:8, 3, 2, 2), held%values(:, 2:3, 3))
  a(2:8, 3, 2, 2) = 5
  held%values(:, 2:3, 3) = 1
  !$omp end target
  if (sum(a) /= 35 .or. any(a(2:8, 3, 2, 2) /= 5)) error stop 'map'
  if (sum(held%values) /= 10 .or. any(held%values(:, 2:3, 3) /= 1)) error stop 'component'
  call explicit_shape(a, 10)

  a = 0
  wanted = a
  fixed = 0
  !$omp target data map(alloc: a, fixed)
  !$omp target
  a = 1
  fixed = 2
  !$omp end target
  !$omp target update from(a(2:4, 2:3, 0:1, 2), fixed(2:3, 2:4))
  !$omp target update from(a(:, :, 3, 1))
  !$omp end target data
  wanted(2:4, 2:3, 0:1, 2) = 1
  wanted(:, :, 3, 1) = 1
  if (any(a /= wanted)) error stop 'update with gaps'
  if (sum(fixed) /= 12 .or. any(fixed(2:3, 2:4) /= 2)) error stop 'update of a fixed array'

  ! The host reads these bounds too, and its version of the region then does not use them.
  line = 0
  limits = [3, 6]
  !$omp target teams distribute parallel do
  do i = limits(1), limits(2)
    line(i) = 1
  end do
  if (sum(line) /= 4) error stop 'bounds in an array'

  line = 1
  !$omp target enter data map(to: line) nowait depend(out: line)
  !$omp target teams distribute parallel do nowait depend(inout: line)
  do i = 1, 100
    line(i) = line(i) + i
  end do
  !$omp target update from(line(:50)) nowait depend(inout: line)
  !$omp target exit data map(release: line) nowait depend(in: line)
  !$omp taskwait
  if (line(50) /= 51 .or. line(51) /= 1) error stop 'depend'
contains
  subroutine explicit_shape(b, n)
    integer :: n, b(n, 4, n)
    b = 0
    !$omp target map(b(2:4, 3, 7))
    b(2:4, 3, 7) = 1
    !$omp end target
    if (sum(b) /= 3 .or. any(b(2:4, 3, 7) /= 1)) error stop 'explicit shape'
  end subroutine
end program
