! A variable that an internal procedure has from its host follows the same rules as any other.
! REQUIRES: gpu, flang
! RUN: %run 2>&1 | %check
module fields
  implicit none
  integer :: grid(3), total
  character(len=5) :: label
end module

program internal_procedures
  use fields
  implicit none
  integer :: number, unmapped
  complex(8) :: phase
  logical :: flag
  integer, save :: on_device
  !$omp declare target(on_device)

  number = 1; unmapped = 1; total = 1; phase = 1; flag = .false.; label = 'old'
  call map_scalars()
  ! CHECK: scalars: 2 1 10 3 4 T new
  print '(a, 5(1x, i0), 1x, l1, 1x, a)', 'scalars:', number, unmapped, total, nint(phase%re), nint(phase%im), &
    flag, trim(label)

  call map_without_waiting()
  ! CHECK-NEXT: nowait: 7
  print '(a, 1x, i0)', 'nowait:', number

  grid = 0
  call fill_unnamed_array()
  call add_to_mapped_array()
  call change_private_array()
  ! CHECK-NEXT: array: 11 12 13
  print '(a, 3(1x, i0))', 'array:', grid

  on_device = 5
  !$omp target update to(on_device)
  on_device = 0
  call count_on_device()
  call count_on_device()
  !$omp target update from(on_device)
  ! CHECK-NEXT: saved: 7
  print '(a, 1x, i0)', 'saved:', on_device

contains
  subroutine map_scalars()
    integer :: i
    !$omp target map(number, phase) map(from: flag, label)
    unmapped = 2 * unmapped
    number = number * unmapped
    phase = phase * (3, 4)
    flag = .true.
    label = 'new'
    !$omp end target
    !$omp target teams distribute parallel do map(total)
    do i = 1, 9
      !$omp atomic
      total = total + 1
    end do
  end subroutine

  subroutine map_without_waiting()
    !$omp target map(from: number) nowait
    number = 7
    !$omp end target
    !$omp taskwait
  end subroutine

  subroutine fill_unnamed_array()
    integer :: i
    !$omp target teams distribute parallel do
    do i = 1, 3
      grid(i) = i
    end do
  end subroutine

  subroutine add_to_mapped_array()
    !$omp target map(grid)
    grid = grid + 10
    !$omp end target
  end subroutine

  subroutine change_private_array()
    !$omp target firstprivate(grid)
    grid(1) = -1
    !$omp end target
  end subroutine

  subroutine count_on_device()
    !$omp target
    on_device = on_device + 1
    !$omp end target
  end subroutine
end program
