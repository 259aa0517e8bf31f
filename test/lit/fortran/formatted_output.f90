! Formatted output, and output to a unit that the program has opened, are the host's.
! REQUIRES: flang, gpu
! RUN: %run %t.%DEVICE.host > %t.%DEVICE.expected
! RUN: %run %t.%DEVICE.device device | diff %t.%DEVICE.expected -
! RUN: diff %t.%DEVICE.host %t.%DEVICE.device && %check < %t.%DEVICE.device
! CHECK: cell 7 has -1.2500E+03
program formatted_output
  implicit none
  character(1000) :: path
  integer :: unit
  call get_command_argument(1, path)
  open (newunit=unit, file=path, status='replace')
  print '(a)', 'before'
  !$omp target if(command_argument_count() == 2)
  call show(unit, -1250d0)
  !$omp end target
  print '(a)', 'after'
contains
  subroutine show(log, density)
    !$omp declare target
    integer, intent(in) :: log
    real(8), intent(in) :: density
    integer :: i
    write (log, '(a, i2, a, es12.4)') 'cell', 7, ' has', density
    write (log, *) 'listed', 1.5, .true.
    flush (log)
    write (*, 10) [(i, i = 1, 200)]
10  format(12(i5.3, ','))
    print *, 'between'
    print '(l2, 2f6.2, 1x, g0, /, "100%")', density < 0, (1., -2.), real(density)
  end subroutine
end program
