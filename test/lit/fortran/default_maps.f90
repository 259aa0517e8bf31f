! Assumed-shape arrays and strings are aggregates to `defaultmap`, and an optional scalar is firstprivate.
! A construct may have a clause for each category.
! REQUIRES: flang, gpu
! RUN: %run
! RUN: %aborts absent 2>&1 | %check
! RUN: %aborts absent pointer 2>&1 | %check --check-prefix=POINTER
program default_maps
  implicit none
  real :: values(4), scale
  character(len=12) :: text
  values = 1
  text = 'as it was'
  call use_all_categories(command_argument_count() /= 2)
  if (command_argument_count() > 0) call require_presence(values)
  call copy_in(values, text)
  if (any(values /= 1) .or. text /= 'as it was') error stop 1
  call leave_scalars(values, text)
  if (any(values /= 2) .or. text /= 'As it was') error stop 2
  !$omp target data map(values)
  call require_presence(values)
  !$omp end target data
  if (any(values /= 3)) error stop 3

  scale = 5
  if (add_one(.true., scale) /= 6 .or. add_one(.false., scale) /= 6 .or. scale /= 5) error stop 4
  if (add_one(.true.) /= 0 .or. add_one(.false.) /= 0) error stop 5

contains
  subroutine use_all_categories(maps_pointer)
    logical :: maps_pointer
    type pair
      real :: first, second
    end type
    real, allocatable :: held(:), unallocated(:)
    real, pointer :: aimed(:)
    type(pair) :: both
    real :: plain(3), total
    integer :: i
    allocate (held(3), aimed(3))
    held = 1
    aimed = 2
    plain = 3
    both = pair(4, 5)
    !$omp target enter data map(to: aimed) if(maps_pointer)
    ! POINTER: ferry: error: {{.*}}default_maps.f90:[[@LINE+1]]: {{.*}}'aimed'{{.*}} has the 'present' modifier, {{.*}}
    !$omp target teams distribute parallel do defaultmap(present: pointer) defaultmap(to: aggregate) &
    !$omp& defaultmap(tofrom: allocatable) defaultmap(tofrom: scalar)
    do i = 1, 3
      held(i) = held(i) + aimed(i) + plain(i) + both%first
      plain(i) = 0
      if (i == 1) both%second = 0
      if (i == 2) total = 7
    end do
    if (any(held /= 10) .or. any(plain /= 3) .or. both%second /= 5 .or. total /= 7) error stop 7

    !$omp target data map(held, plain)
    !$omp target defaultmap(present: aggregate) defaultmap(present: allocatable) defaultmap(present: pointer)
    held = plain + aimed
    if (allocated(unallocated)) held = 0
    !$omp end target
    !$omp end target data
    if (any(held /= 5)) error stop 8

    !$omp target defaultmap(to: allocatable) defaultmap(from: aggregate) defaultmap(default: pointer)
    plain = held
    held = 0
    !$omp end target
    if (any(held /= 5) .or. any(plain /= 5)) error stop 9
    !$omp target exit data map(delete: aimed)
  end subroutine

  subroutine copy_in(values, text)
    real :: values(:), total
    character(len=*) :: text
    !$omp target map(from: total) &
    !$omp& defaultmap(to: aggregate)
    values = values + 1
    total = sum(values) + len_trim(text)
    text = 'changed'
    !$omp end target
    if (total /= 17) error stop 6
  end subroutine

  subroutine leave_scalars(values, text)
    real :: values(:)
    character(len=*) :: text
    !$omp target defaultmap(alloc: scalar)
    values = values + 1
    if (text(1:2) == 'as') text(1:1) = 'A'
    !$omp end target
  end subroutine

  subroutine require_presence(values)
    real :: values(:)
    ! CHECK: ferry: error: {{.*}}default_maps.f90:[[@LINE+1]]: {{.*}}'values'{{.*}} has the 'present' modifier, {{.*}}
    !$omp target defaultmap(present: aggregate)
    values = values + 1
    !$omp end target
  end subroutine

  real function add_one(is_offloaded, start) result(total)
    logical :: is_offloaded
    real, optional :: start
    !$omp target if(is_offloaded) map(from: total)
    total = 0
    if (present(start)) then
      start = start + 1
      total = start
    end if
    !$omp end target
  end function
end program
