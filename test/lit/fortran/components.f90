! A value brings its allocatable components, to any depth, and never its pointers' targets.
! REQUIRES: flang, gpu
! RUN: %run
module values
  implicit none
  type field
    real, allocatable :: u(:, :)
    character(:), allocatable :: name
  end type
  type patch
    integer :: tag = 1
    type(field) :: own, pair(0:1)
    type(field), allocatable :: many(:)
    type(patch), allocatable :: finer
    type(patch), pointer :: neighbour => null()
    real, pointer :: view(:) => null()
  end type
  type, extends(patch) :: wider
    real, allocatable :: extra(:)
  end type
contains
  subroutine fill(it)
    class(patch), intent(inout) :: it
    allocate (it%many(2), it%finer)
    allocate (it%own%u(2:3, 2), it%pair(1)%u(1, 1), it%many(2)%u(3, 3), it%finer%own%u(2, 2), source=1.)
    it%own%name = 'density'
  end subroutine

  subroutine raise(it)
    !$omp declare target
    type(patch), intent(inout) :: it
    it%own%u(3, 2) = it%own%u(3, 2) + len(it%own%name)
    it%pair(1)%u = it%pair(1)%u + 1
    it%many(2)%u(3, 3) = it%many(2)%u(3, 3) + merge(100, 1, allocated(it%many(1)%u))
    it%finer%own%u(2, 2) = it%finer%own%u(2, 2) + index(it%own%name, 'y')
  end subroutine

  logical function is_raised(it, times)
    type(patch), intent(in) :: it
    integer, intent(in) :: times
    is_raised = it%own%u(3, 2) == 1 + 7 * times .and. it%pair(1)%u(1, 1) == 1 + times .and. &
                it%many(2)%u(3, 3) == 1 + times .and. it%finer%own%u(2, 2) == 1 + 7 * times
  end function

  subroutine raise_all(patches)
    type(patch), intent(inout) :: patches(:)
    integer :: i
    !$omp target teams distribute parallel do
    do i = 1, size(patches)
      call raise(patches(i))
    end do
  end subroutine
end module

program components
  use values
  implicit none
  type(patch), target :: one, row(3), sheet(2, 3)
  type(patch), pointer :: mirror(:, :)
  type(wider) :: child
  class(patch), allocatable :: any_patch
  character(:), pointer :: text
  character :: last
  real, target :: outside(4)
  integer :: i

  call fill(one)
  one%neighbour => one
  !$omp target
  call raise(one)
  !$omp end target
  if (.not. is_raised(one, 1)) error stop 1

  !$omp target enter data map(alloc: one)
  !$omp target update to(one)
  !$omp target
  call raise(one)
  !$omp end target
  if (.not. is_raised(one, 1)) error stop 2
  !$omp target update from(one%own)
  if (one%own%u(3, 2) /= 15 .or. one%pair(1)%u(1, 1) /= 2) error stop 3
  !$omp target exit data map(from: one)
  if (.not. is_raised(one, 2)) error stop 4

  !$omp target map(one%own)
  one%own%u(2, 1) = 5
  !$omp end target
  if (one%own%u(2, 1) /= 5) error stop 5

  do i = 1, 3
    call fill(row(i))
  end do
  call raise_all(row)
  call raise_all(row(1:3:2))
  if (.not. (is_raised(row(2), 1) .and. is_raised(row(3), 2))) error stop 6

  mirror => sheet(:, 3:1:-1)
  call fill(sheet(2, 1))
  !$omp target
  call raise(mirror(2, 3))
  !$omp end target
  if (.not. is_raised(sheet(2, 1), 1)) error stop 12

  ! The target is mapped once, so the first exit brings it back.
  outside = 1
  one%view => outside
  !$omp target enter data map(to: one)
  !$omp target enter data map(to: one%view)
  !$omp target
  one%view(2) = 5
  !$omp end target
  !$omp target exit data map(from: one%view)
  if (outside(2) /= 5) error stop 7
  !$omp target exit data map(delete: one)
  !$omp target data map(outside)
  !$omp target
  one%view(3) = 6
  !$omp end target
  !$omp end target data
  if (outside(3) /= 6) error stop 8

  call fill(child)
  child%extra = [1., 2.]
  !$omp target
  call raise(child%patch)
  child%extra(2) = 9
  !$omp end target
  if (.not. is_raised(child%patch, 1) .or. child%extra(2) /= 9) error stop 9

  allocate (any_patch, source=child)
  !$omp target
  any_patch%own%u(2, 1) = 8
  !$omp end target
  if (any_patch%own%u(2, 1) /= 8) error stop 10

  allocate (text, source='temperature')
  !$omp target map(to: text) map(from: last)
  last = text(11:11)
  !$omp end target
  if (last /= 'e') error stop 11
end program
