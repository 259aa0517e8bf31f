! `enter data` and `exit data` of an array that has only a temporary descriptor leave nothing mapped.
! REQUIRES: flang, gpu
! RUN: env LIBOMPTARGET_INFO=8 %run 2>&1 | grep -c 'device 0: mapped' > %t.mapped
! RUN: env LIBOMPTARGET_INFO=8 %run 2>&1 | grep -c 'device 0: unmapped' | diff - %t.mapped
! RUN: %run
program stack_descriptors
  implicit none
  integer :: values(4, 3)
  values = 1
  call double(values(:, 2:))
  call double
  associate (column => values(:, 1))
    !$omp target enter data map(to: column)
    !$omp target
    column = 5
    !$omp end target
    !$omp target exit data map(from: column)
  end associate
  if (any(values(:, 1) /= 5) .or. any(values(:, 2:) /= 2)) error stop 1
contains
  subroutine double(part)
    integer, optional :: part(:, :)
    !$omp target enter data map(to: part)
    !$omp target
    if (present(part)) part = 2 * part
    !$omp end target
    !$omp target exit data map(from: part)
  end subroutine
end program
