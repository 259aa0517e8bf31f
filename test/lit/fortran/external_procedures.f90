! Both the host and a kernel call an external function of another file, which searches strings.
! REQUIRES: flang, gpu
! BUILD: %fc -cpp -DLIBRARY -c %s -o %t.o
! BUILD: %fc -cpp %s %t.o -o %t
! RUN: %run
#ifdef LIBRARY
integer function find_element(symbol)
  !$omp declare target
  character(2) :: symbol
  character(3) :: symbols(3)
  symbols = ['Ni ', 'Zn ', 'Cu ']
  find_element = findloc(symbols, symbol, dim=1) + 10 * maxloc(symbols, dim=1)
end function
#else
program external_procedures
  implicit none
  integer, external :: find_element
  integer :: found
  call find_on_device(found)
  if (found /= 23 .or. find_element('Cu') /= 23) error stop 1
end program

subroutine find_on_device(found)
  implicit none
  integer, external :: find_element
  integer :: found
  !$omp target map(from: found)
  found = find_element('Cu')
  !$omp end target
end subroutine
#endif
