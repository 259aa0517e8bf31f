! A module's requirement of unified shared memory holds in the files that use it.
! REQUIRES: flang, gpu
! UNSUPPORTED: remote
! BUILD: mkdir -p %t.modules && %fc -cpp -DTYPES -c %s -o %t.types.o && %fc -cpp -DKERNELS -c %s -o %t.kernels.o
! BUILD: %fc -cpp %s %t.types.o %t.kernels.o -o %t
! RUN: %run
#if defined(TYPES)
module chains
  implicit none
  !$omp requires unified_shared_memory
  type link
    integer :: value
    type(link), pointer :: next => null()
  end type
end module
#elif defined(KERNELS)
module walks
  use chains
  implicit none
contains
  integer function second_value(first) result(value)
    type(link) :: first
    !$omp target map(from: value)
    value = first%next%value
    !$omp end target
  end function
end module
#else
program unified_modules
  use walks
  implicit none
  type(link) :: first
  allocate(first%next)
  first%next%value = 7
  if (second_value(first) /= 7) error stop 1
end program
#endif
