! Arrays that do not start at 1: on the way to a mapped component, in shifts, and under a vector subscript.
! REQUIRES: flang, gpu
! BUILD: %fc -fdo-concurrent-to-openmp=device %s -o %t
! RUN: %run
program lower_bounds
  implicit none
  type :: level
    real(8), allocatable :: values(:)
  end type
  type :: hierarchy
    type(level) :: fixed(0:1, 2:3)
    type(level), allocatable :: grown(:)
  end type
  type(hierarchy) :: all
  type(level) :: plain(-1:1)
  type(level), allocatable :: loose(:)
  real(8) :: row(4), shifted(4, 2), sums(0:7)
  integer :: i, k, nodes(2, 4)

  allocate (all%grown(0:2), loose(3:5))
  do k = 0, 1
    all%fixed(k, 2)%values = [0]
    all%fixed(k, 3)%values = [0]
    all%grown(k)%values = [0]
    plain(k)%values = [0]
    loose(k + 3)%values = [0]
  end do
  !$omp target data map(to: all, plain, loose)
  !$omp target
  do k = 0, 1
    all%fixed(k, 2)%values(1) = 10 + k
    all%grown(k)%values(1) = 20 + k
    plain(k)%values(1) = 30 + k
    loose(k + 3)%values(1) = 40 + k
  end do
  !$omp end target
  k = 1
  !$omp target update from(all%fixed(k, 2)%values)
  !$omp target update from(all%grown(k)%values, plain(k)%values, loose(k + 3)%values)
  !$omp end target data
  if (all%fixed(1, 2)%values(1) /= 11 .or. all%fixed(0, 2)%values(1) /= 0) error stop 1
  if (all%grown(1)%values(1) /= 21 .or. all%grown(0)%values(1) /= 0) error stop 2
  if (plain(1)%values(1) /= 31 .or. plain(0)%values(1) /= 0) error stop 3
  if (loose(4)%values(1) /= 41 .or. loose(3)%values(1) /= 0) error stop 4

  row = [1, 2, 3, 4]
  !$omp target
  call shift(row, shifted)
  !$omp end target
  if (any(shifted(:, 1) /= [2, 3, 4, 9]) .or. any(shifted(:, 2) /= [2, 3, 4, 1])) error stop 5

  nodes = reshape([(i, i = 7, 0, -1)], [2, 4])
  sums = 1
  do concurrent (i = 1:4)
    sums(nodes(:, i)) = sums(nodes(:, i)) + i
  end do
  if (any(sums /= [5, 5, 4, 4, 3, 3, 2, 2])) error stop 6
contains
  subroutine shift(from, to)
    real(8), intent(in) :: from(0:)
    real(8), intent(out) :: to(:, :)
    to(:, 1) = eoshift(from, 1, 9d0)
    to(:, 2) = cshift(from, 1)
  end subroutine
end program
