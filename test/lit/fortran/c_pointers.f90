! `use_device_ptr` translates the address that a `c_ptr` holds, and absent arrays may stand in clauses.
! REQUIRES: flang, gpu
! RUN: %run
program c_pointers
  use iso_c_binding
  use omp_lib
  implicit none
  real, target :: mapped(8), unmapped
  type(c_ptr) :: inside, outside, nothing
  integer :: round
  inside = c_loc(mapped(3))
  outside = c_loc(unmapped)
  nothing = c_null_ptr
  !$omp target enter data map(alloc: mapped)
  do round = 1, 2
    !$omp target data use_device_ptr(inside, outside, nothing) if(round == 1)
    if (round == 1 .and. .not. c_associated(inside, omp_get_mapped_ptr(c_loc(mapped(3)), 0))) error stop 1
    if (round == 2 .and. .not. c_associated(inside, c_loc(mapped(3)))) error stop 2
    if (.not. c_associated(outside, c_loc(unmapped)) .or. c_associated(nothing)) error stop 3
    !$omp end target data
    if (.not. c_associated(inside, c_loc(mapped(3)))) error stop 4
  end do
  !$omp target data use_device_addr(mapped) if(round < 0)
  outside = c_loc(mapped(3))
  !$omp end target data
  if (.not. c_associated(outside, inside)) error stop 7
  call ask_addresses(8)
  call copy_privately
contains
  subroutine ask_addresses(count, sized, held)
    integer :: count
    real, optional, target :: sized(count)
    real, optional, allocatable :: held(:)
    !$omp target data map(sized, held) use_device_addr(sized, held)
    if (present(sized) .or. present(held)) error stop 5
    !$omp end target data
  end subroutine

  subroutine copy_privately(held)
    real, optional, allocatable :: held(:)
    logical :: has_run
    has_run = .false.
    !$omp target firstprivate(held) map(has_run)
    has_run = .not. present(held)
    !$omp end target
    if (.not. has_run) error stop 6
  end subroutine
end program
