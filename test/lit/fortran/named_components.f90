! Clauses name components of any kind, of one object or of several elements of an array.
! REQUIRES: flang, gpu
! RUN: %run
! RUN: %aborts apart 2>&1 | %check
module cells
  implicit none
  type :: cell
    integer :: count = 1
    integer :: weights(0:3) = 1
    character(3) :: names(2) = 'abc'
    integer, allocatable :: values(:)
    integer, pointer :: view(:) => null()
    integer :: last = 1
  end type
  type :: mesh
    type(cell), allocatable :: cells(:)
    type(cell), pointer :: chosen => null()
  end type
contains
  impure elemental subroutine create(one)
    type(cell), intent(out) :: one
    allocate (one%values(0:3), one%view(4), source=1)
  end subroutine

  subroutine own_bounds(one)
    type(cell) :: one
    !$omp target map(one%weights(1:2))
    one%weights(1:2) = [5, 6]
    !$omp end target
    !$omp target map(one%weights, one%names)
    one%weights = one%weights + 1
    one%names = ['def', 'ghi']
    !$omp end target
    if (any(one%weights /= [2, 6, 7, 2]) .or. any(one%names /= ['def', 'ghi'])) error stop 1
  end subroutine

  subroutine two_elements(all, k)
    type(cell) :: all(3)
    integer :: k
    !$omp target map(all(k + 2)%count, all(k)%last, all(k)%view, all(k + 1)%view)
    all(k + 2)%count = 7
    all(k)%last = 8
    all(k)%view = 9
    all(k + 1)%view = 10
    !$omp end target
    if (any(all%count /= [1, 1, 7]) .or. any(all%last /= [8, 1, 1])) error stop 2
    if (any(all(1)%view /= 9) .or. any(all(2)%view /= 10)) error stop 3
    !$omp target map(all, all(k + 1)%view)
    all%count = all(k + 1)%view(1)
    !$omp end target
    if (any(all%count /= 10)) error stop 4
  end subroutine

  subroutine present_in_element(grid, k)
    type(mesh) :: grid
    integer :: k
    !$omp target enter data map(to: grid%cells(k)%values(1:2))
    grid%cells(k)%values = -1
    !$omp target map(present, alloc: grid%cells(k)%values(1:2))
    grid%cells(k)%values(1:2) = grid%cells(k)%values(1:2) + 1
    !$omp end target
    !$omp target exit data map(from: grid%cells(k)%values(1:2))
    if (any(grid%cells(k)%values /= [-1, 2, 2, -1])) error stop 5
  end subroutine

  subroutine parts_stay_mapped(grid, k)
    type(mesh) :: grid
    integer :: k
    !$omp target enter data map(to: grid%cells(k)%count, grid%cells(k)%values, grid%chosen%values)
    grid%cells(k)%count = -1
    !$omp target
    grid%cells(k)%values = grid%cells(k)%count + grid%chosen%values
    grid%cells(k)%count = 3
    !$omp end target
    !$omp target exit data map(from: grid%cells(k)%count, grid%cells(k)%values) map(delete: grid%chosen%values)
    if (grid%cells(k)%count /= 3 .or. any(grid%cells(k)%values /= 2)) error stop 6
  end subroutine

  subroutine pointer_and_section(one)
    type(cell) :: one
    !$omp target map(one%last, one%view, one%view(2:3))
    one%view(2:3) = one%last + 1
    !$omp end target
    if (any(one%view /= [1, 2, 2, 1])) error stop 7
  end subroutine

  subroutine elements_mapped_apart(all)
    type(cell) :: all(3)
    !$omp target enter data map(to: all(1)%count)
    !$omp target enter data map(to: all(3)%count)
    ! CHECK: ferry: error: {{.*}}named_components.f90:[[@LINE+4]]: target region: 'all' {{.*}} is mapped in separate parts, {{.*}}
    ! CHECK-NEXT: note: one is {{.*}}named_components.f90:[[@LINE-3]]
    ! CHECK-NEXT: note: another is {{.*}}named_components.f90:[[@LINE-3]]
    ! CHECK-NEXT: help: map all of it before its parts, {{.*}}
    !$omp target
    all(3)%count = all(1)%count
    !$omp end target
  end subroutine
end module

program named_components
  use cells
  implicit none
  type(cell) :: one, all(3)
  type(mesh) :: grid
  allocate (grid%cells(3), grid%chosen)
  call create(one)
  call create(all)
  call create(grid%cells)
  call create(grid%chosen)
  if (command_argument_count() /= 0) call elements_mapped_apart(all)
  call own_bounds(one)
  call two_elements(all, 1)
  call present_in_element(grid, 3)
  call parts_stay_mapped(grid, 2)
  call pointer_and_section(one)
end program
