! A region gets absent arguments, named constants, arrays with gaps, and arrays that are the device's already.
! REQUIRES: flang, gpu
! RUN: %run
module inputs
  implicit none
contains
  subroutine add(to, shaped, list)
    real, intent(inout) :: to(:)
    real, intent(in), optional :: shaped(:)
    real, allocatable, intent(in), optional :: list(:)
    integer, parameter :: weights(4) = [30, 10, 20, 40]
    integer :: i
    !$omp target teams distribute parallel do
    do i = 1, size(to)
      to(i) = to(i) + weights(i)
      if (present(shaped)) to(i) = to(i) + shaped(i)
      if (present(list)) to(i) = to(i) + list(i)
    end do
  end subroutine

  subroutine fetch(part, words)
    real :: part(:, :)
    character(*) :: words(:)
    !$omp target update from(part)
    !$omp target
    words(2) = words(1)
    !$omp end target
  end subroutine

  subroutine pass_by(list)
    real, allocatable, optional :: list(:)
    !$omp target enter data map(to: list)
    !$omp target update from(list)
    !$omp target exit data map(from: list)
  end subroutine

  subroutine carve(pool, total)
    !$omp declare target
    real :: pool(3), total, work(3)
    pointer(place, work)
    place = loc(pool)
    work = 2
    total = sum(work)
  end subroutine
end module

program region_inputs
  use inputs
  implicit none
  real :: row(12), matrix(5, 3), scale
  real, allocatable :: list(:)
  character(3) :: words(2), sheet(-1:0, 3)
  integer :: i

  row = 0
  list = [1., 2., 3., 4.]
  call pass_by()
  call pass_by(list)
  call add(row(1:12:3))
  call add(row(12:1:-3), shaped=list(4:1:-1), list=list)
  if (any(row /= [30, 0, 45, 10, 0, 25, 20, 0, 15, 40, 0, 35])) error stop 1

  row = 0
  !$omp target data map(row)
  !$omp target data use_device_addr(row)
  call add(row(1:4))
  !$omp target has_device_addr(row(6:))
  row(7) = 1
  !$omp end target
  !$omp end target data
  !$omp end target data
  if (row(2) /= 10 .or. row(7) /= 1 .or. sum(row) /= 101) error stop 2

  matrix = 1
  words = ['abc', 'def']
  !$omp target enter data map(to: matrix)
  matrix = 0
  call fetch(matrix(1:4:2, 3:2:-1), words)
  !$omp target exit data map(delete: matrix)
  if (sum(matrix) /= 4 .or. matrix(3, 3) /= 1 .or. words(2) /= 'abc') error stop 3

  row = 0
  associate (part => row(9:1:-2))
    !$omp target
    part(2) = 1
    !$omp end target
  end associate
  if (row(7) /= 1 .or. sum(row) /= 1) error stop 6

  row = 0
  !$omp target teams loop reduction(+: row)
  do i = 1, 120
    row(1 + mod(i, 12)) = row(1 + mod(i, 12)) + 1
  end do
  if (any(row /= 10)) error stop 7

  sheet = 'old'
  !$omp target enter data map(alloc: sheet)
  !$omp target update to(sheet)
  !$omp target
  sheet(0, 2:3) = 'new'
  !$omp end target
  !$omp target update from(sheet(:, 3))
  !$omp target exit data map(delete: sheet)
  if (count(sheet == 'new') /= 1 .or. sheet(0, 3) /= 'new' .or. sheet(-1, 3) /= 'old') error stop 8

  scale = 0
  !$omp target teams map(from: row) firstprivate(scale)
  scale = 2
  !$omp distribute parallel do
  do i = 1, 12
    row(i) = scale * i
  end do
  !$omp end target teams
  if (sum(row) /= 156) error stop 4

  !$omp target
  !$omp parallel workshare
  row = row(12:1:-1)
  where (row > 20) row = 0
  !$omp end parallel workshare
  call carve(matrix(:, 1), row(1))
  !$omp end target
  if (row(1) /= 6 .or. row(2) /= 0 .or. row(12) /= 2) error stop 5
end program
