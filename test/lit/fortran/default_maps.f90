! Assumed-shape arrays and strings are aggregates to `defaultmap`, and an optional scalar is firstprivate.
! REQUIRES: flang, gpu
! RUN: %run
! RUN: %aborts absent 2>&1 | %check
program default_maps
  implicit none
  real :: values(4), scale
  character(len=12) :: text
  values = 1
  text = 'as it was'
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
