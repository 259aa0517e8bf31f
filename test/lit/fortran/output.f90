! List-directed output is the host's, and in order with it. A stop has its line and status.
! REQUIRES: flang, gpu
! RUN: %run > %t.both && head -n 4 %t.both > %t.host && tail -n 4 %t.both | diff %t.host -
! RUN: %exits 3 %run 1 2>&1 | %check --check-prefix=CODE
! RUN: %exits 1 %run 1 2 2>&1 | %check --check-prefix=TEXT
! RUN: %exits 4 %run 1 2 3 2>&1 | %check --check-prefix=QUIET --implicit-check-not=STOP
program output
  implicit none
  integer :: mode, i
  mode = command_argument_count()
  if (mode == 0) then
    call show()
    !$omp target
    call show()
    !$omp end target
    stop
  end if

  print *, 'kept'
  !$omp target teams distribute parallel do
  do i = 1, 100
    ! CODE-DAG: {{.*}}output.f90:[[@LINE+2]]: Fortran STOP: code 3
    ! CODE-DAG: kept
    if (mode == 1 .and. i == 50) stop 3
    ! TEXT: {{.*}}output.f90:[[@LINE+1]]: Fortran ERROR STOP: 100% wrong
    if (mode == 2) error stop '100% wrong'
    ! QUIET: kept
    if (mode >= 3) stop 4, quiet=mode == 3
  end do
contains
  subroutine show()
    !$omp declare target
    print *, 'a%d', 'b', -12, 7_1, 2_8**40, .true., 'c'
    print *, 0.25, 3., -1.5e20, 0.1d0, 1d-5, 0., 123456.7, 1e7, 0.05
    write (*, *) (1.5, -2.), 1d0 / 3, 1d15, 1d16, 123456789d0, 1e6, 1e5
    print *, [1, 2, 3], [.true., .false.], [2.5d0], ['x', 'y']
  end subroutine
end program
