! Allocatables, array sections, pointers and derived types.
! REQUIRES: gpu, flang
! RUN: %run 2>&1 | %check
program mapping
  use omp_lib
  use iso_c_binding
  implicit none
  type :: field
    integer :: n
    real(8), allocatable :: values(:)
  end type
  type :: point
    integer :: id
    real :: position(3)
  end type
  integer, allocatable, target :: a(:), grid(:, :)
  integer, pointer :: view(:)
  type(field) :: f
  type(point) :: points(4)
  logical :: on_host
  integer :: i, j

  !$omp target map(from: on_host)
  on_host = omp_is_initial_device()
  !$omp end target
  ! CHECK: on the host: F
  print '(a, l1)', 'on the host: ', on_host

  allocate (a(-2:5), source=1)
  !$omp target teams distribute parallel do map(a(0:3))
  do i = 0, 3
    a(i) = 10*i + lbound(a, 1)
  end do
  ! CHECK-NEXT: section: 1 1 -2 8 18 28 1 1
  print '(a, *(1x, i0))', 'section:', a

  allocate (grid(3, 4), source=0)
  !$omp target enter data map(to: grid)
  !$omp target teams distribute parallel do collapse(2)
  do j = 1, 4
    do i = 1, 3
      grid(i, j) = 10*j + i
    end do
  end do
  !$omp target update from(grid(:, 2:3))
  ! CHECK-NEXT: columns: 0 0 0 21 22 23 31 32 33 0 0 0
  print '(a, *(1x, i0))', 'columns:', grid
  !$omp target exit data map(from: grid)
  ! CHECK-NEXT: whole: 11 43 0
  print '(a, *(1x, i0))', 'whole:', grid(1, 1), grid(3, 4), omp_target_is_present(c_loc(grid), 0)

  view => a(3:5)
  !$omp target map(view)
  view(3) = size(view)
  !$omp end target
  ! CHECK-NEXT: pointer: 3
  print '(a, 1x, i0)', 'pointer:', a(5)

  f%n = 5
  allocate (f%values(5), source=0.5d0)
  !$omp target teams distribute parallel do map(to: f%n) map(f%values)
  do i = 1, 5
    f%values(i) = f%values(i)*i*f%n
  end do
  ! CHECK-NEXT: component: 2.5 12.5
  print '(a, 2(1x, f0.1))', 'component:', f%values(1), f%values(5)

  points = point(0, [1.0, 2.0, 3.0])
  !$omp target teams distribute parallel do map(points)
  do i = 1, 4
    points(i)%id = i*int(points(i)%position(3))
  end do
  ! CHECK-NEXT: points: 3 6 9 12
  print '(a, *(1x, i0))', 'points:', points%id

  call add_one(a(0:1))
  ! CHECK-NEXT: assumed shape: 1 -1 9 18
  print '(a, *(1x, i0))', 'assumed shape:', a(-1:2)

  block
    type(c_ptr) :: host, device
    host = c_loc(a)
    !$omp target data map(a)
    !$omp target data use_device_addr(a)
    device = c_loc(a)
    !$omp end target data
    ! CHECK-NEXT: device address: T
    print '(a, l1)', 'device address: ', c_associated(device, omp_get_mapped_ptr(host, 0))
    !$omp end target data
  end block

contains
  subroutine add_one(values)
    integer :: values(:), k
    !$omp target teams distribute parallel do map(values)
    do k = 1, size(values)
      values(k) = values(k) + 1
    end do
  end subroutine
end program
