! A `do concurrent` that allocates, frees, associates or follows components runs on the host. One that finds them allocated does not.
! REQUIRES: flang, gpu
! BUILD: mkdir -p %t.modules && %fc -fdo-concurrent-to-openmp=device %s -o %t
! RUN: %run 2>&1 | %check
! RUN: %aborts whole 2>&1 | %check --check-prefix=WHOLE
module tensors
  implicit none
  type tensor
    real, allocatable :: values(:)
    real, pointer :: column(:) => null()
  end type
  interface
    pure integer(4) function is_on_host() bind(c, name='omp_is_initial_device')
    end function
  end interface
contains
  pure type(tensor) function make(values)
    real, intent(in) :: values(:)
    allocate (make%values, source=values)
  end function

  pure subroutine resize(item, count)
    type(tensor), intent(inout) :: item
    integer, intent(in) :: count
    allocate (item%values(count))
    item%values = count
  end subroutine
end module

program concurrent_allocations
  use tensors
  implicit none
  type(tensor), allocatable :: items(:)
  type(tensor) :: pairs(2, 4)
  real, target :: table(2, 4)
  real, allocatable :: found(:)
  integer :: i, on_host(4)
  table = reshape([(real(i), i = 1, 8)], [2, 4])
  allocate (items(4))
  if (command_argument_count() > 0) then
    ! WHOLE: ferry: error: {{.*}}allocations.f90:[[@LINE+1]]: a 'do concurrent' cannot allocate an array for the code after it; {{.*}}
    do concurrent (i = 1:4)
      if (table(1, i) == 3) found = table(:, i)
    end do
    print *, found
  end if

  ! CHECK: ferry: warning: {{.*}}allocations.f90:[[@LINE+2]]: {{.*}}runs on the host, as it may allocate or associate components of 'items'
  ! CHECK-NEXT: help: do that before the loop, {{.*}}
  do concurrent (i = 1:4)
    items(i) = make(table(:, i))
  end do
  if (any(items(3)%values /= [5, 6])) error stop 1

  do concurrent (i = 1:4)
    items(i)%values = items(i)%values + table(:, i)
    on_host(i) = is_on_host()
  end do
  if (any(items(3)%values /= [10, 12]) .or. any(on_host /= 0)) error stop 2

  pairs = tensor([0., 0.])
  do concurrent (i = 1:4)
    pairs(:, i) = [items(i), make(table(:, i))]
    on_host(i) = is_on_host()
  end do
  if (any(pairs(1, 3)%values /= [10, 12]) .or. any(pairs(2, 3)%values /= [5, 6]) .or. any(on_host /= 0)) error stop 3

  do concurrent (i = 1:4)
    deallocate (items(i)%values)
  end do
  if (allocated(items(2)%values)) error stop 4

  do concurrent (i = 1:4)
    call resize(items(i), i)
  end do
  if (any(items(3)%values /= [3, 3, 3])) error stop 5

  do concurrent (i = 1:4)
    items(i)%column => table(:, i)
  end do
  if (.not. associated(items(4)%column, table(:, 4))) error stop 6

  ! CHECK: ferry: warning: {{.*}}allocations.f90:[[@LINE+2]]: {{.*}}runs on the host, as it may follow the pointers in 'items'
  ! CHECK-NEXT: help: map their targets before the loop, {{.*}}
  do concurrent (i = 1:4)
    on_host(i) = sum(items(i)%column)
  end do
  if (any(on_host /= [3, 7, 11, 15])) error stop 7
end program
