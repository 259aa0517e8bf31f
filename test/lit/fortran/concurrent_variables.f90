! A `do concurrent` can use every kind of variable, on the device and on the host's threads.
! REQUIRES: flang, gpu
! BUILD: mkdir -p %t.modules && %fc -fdo-concurrent-to-openmp=device %s -o %t
! BUILD: %fc -fdo-concurrent-to-openmp=host %s -o %t.host
! RUN: %run
! RUN: %run.host
module variables
  implicit none
  type point
    real :: x, y
  end type
  type level
    real, allocatable :: u(:)
  end type
  type grid
    integer :: n = 6
    real :: weights(-1:1) = [1, 2, 3]
    real, pointer :: v(:) => null()
    type(level), allocatable :: fine
    type(level), pointer :: coarse => null()
    type(grid), pointer :: next => null()
  contains
    procedure :: smooth
  end type
  integer, parameter :: table(0:2) = [30, 10, 20]
contains
  subroutine smooth(this)
    class(grid), intent(inout) :: this
    integer :: i
    do concurrent (i = 1:this%n)
      this%v(i) = this%fine%u(i - 1) * this%weights(1)
      if (associated(this%coarse)) this%v(i) = this%coarse%u(i)
    end do
  end subroutine

  subroutine add(to, plain, shaped, scalar, list, text)
    real, intent(inout) :: to(0:)
    real, intent(in), optional :: plain(size(to)), shaped(:), scalar
    real, allocatable, intent(in), optional :: list(:)
    character(*), intent(in), optional :: text
    integer :: i
    do concurrent (i = 0:ubound(to, 1))
      if (present(plain)) to(i) = to(i) + plain(i + 1)
      if (present(shaped)) to(i) = to(i) + shaped(i + 1)
      if (present(scalar)) to(i) = to(i) + scalar
      if (present(list)) to(i) = to(i) + merge(1000, 2000, allocated(list))
      if (present(text)) to(i) = to(i) + len(text) + index(text, 'c')
    end do
  end subroutine

  subroutine columns(matrix, sums)
    real, target :: matrix(:, :)
    real :: sums(size(matrix, 2))
    real, pointer :: column(:)
    complex(8) :: factor
    integer(8) :: j
    factor = (2, 0)
    do concurrent (j = 1:size(matrix, 2))
      column => matrix(:, j)
      block
        real :: twice
        twice = factor%re * inner(column(1))
        sums(j) = sum(column) + twice
      end block
    end do
  contains
    pure real function inner(value)
      real, intent(in) :: value
      inner = value + size(matrix, 1)
    end function
  end subroutine
end module

subroutine sum_rows(matrix, sums)
  real :: matrix(4, 5), sums(4), total
  do concurrent (i = 1:4)
    total = 0
    do concurrent (j = 1:5) reduce(+: total)
      total = total + matrix(i, j)
    end do
    sums(i) = total
  end do
end subroutine

subroutine clear(values)
  real :: values(12)
  do concurrent (i = 1:12)
    values(i) = 0
  end do
end subroutine

program concurrent_variables
  use variables
  implicit none
  real :: row(12), matrix(4, 5), sums(3)
  real, allocatable :: empty(:), none(:)
  type(point) :: points(4)
  type(grid), target :: mesh
  character(2) :: names(3)
  character(:), allocatable :: word
  integer :: i, j

  row = 0
  call add(row(11:2:-3))
  call add(row(11:2:-3), plain=[1., 2., 3., 4.], scalar=10., text='abc')
  points = point(0, 100)
  call add(row(11:2:-3), shaped=points%y, list=none)
  if (any(row(11:2:-3) /= 2116 + [1, 2, 3, 4]) .or. count(row /= 0) /= 4) error stop 1
  allocate (empty(0))
  call add(points%x, list=empty)
  call add(empty)
  if (any(points%x /= 1000) .or. any(points%y /= 100)) error stop 2

  do concurrent (i = 1:4, j = 1:5)
    matrix(i, j) = table(mod(i, 3)) + j
  end do
  call columns(matrix(2:3, 1:5:2), sums)
  if (any(sums /= [52 + 46, 56 + 50, 60 + 54])) error stop 3

  call clear(row)
  call sum_rows(matrix, row)
  if (any(row(:5) /= [65, 115, 165, 65, 0])) error stop 8

  mesh%next => mesh
  allocate (mesh%v(6), mesh%fine)
  allocate (mesh%fine%u(0:5), source=2.)
  call mesh%smooth()
  if (any(mesh%v /= 6)) error stop 4
  associate (v => mesh%v(2:))
    do concurrent (i = 1:2)
      v(i) = mesh%n
      points(i) = point(i, v(i))
    end do
  end associate
  if (points(2)%x /= 2 .or. points(2)%y /= 6) error stop 5

  word = 'abcd'
  do concurrent (i = 1:3)
    names(i) = word(i:i + 1)
  end do
  if (any(names /= ['ab', 'bc', 'cd'])) error stop 6

  !$omp target map(row)
  do concurrent (i = 1:12)
    row(i) = i
  end do
  !$omp end target
  if (sum(row) /= 78) error stop 7
end program
