! Device addresses of module arrays and of absent arguments, C pointers, and the host's device number.
! REQUIRES: flang, gpu
! RUN: %run
module fields
  use iso_c_binding
  use omp_lib
  implicit none
  real, allocatable, target :: field(:)
contains
  subroutine pass_on(plain, shaped, pointed, handle, wanted)
    real, optional, target :: plain, shaped(:)
    real, optional, pointer :: pointed
    type(c_ptr), optional :: handle
    logical :: wanted
    !$omp target data map(plain, shaped, pointed) use_device_addr(plain, shaped, pointed) use_device_ptr(handle)
    if (any([present(plain), present(shaped), present(pointed), present(handle)] .neqv. wanted)) error stop 1
    !$omp end target data
  end subroutine
end module

program device_addresses
  use fields
  implicit none
  type(c_ptr) :: on_host, on_device
  real, target :: number, other
  real, pointer :: link
  logical :: is_set, is_on_host
  integer :: initial

  allocate (field(4))
  on_host = c_loc(field)
  !$omp target data map(to: field) use_device_addr(field)
  on_device = c_loc(field)
  if (.not. c_associated(on_device, omp_get_mapped_ptr(on_host, omp_get_default_device()))) error stop 2
  !$omp end target data

  !$omp target map(from: is_set)
  is_set = c_associated(on_device)
  !$omp end target
  if (.not. is_set) error stop 3

  link => other
  call pass_on(wanted=.false.)
  call pass_on(number, field, link, on_host, .true.)

  initial = -1
  !$omp target device(initial) map(from: is_on_host)
  is_on_host = omp_is_initial_device()
  !$omp end target
  if (.not. is_on_host) error stop 4
  !$omp target enter data device(initial) map(to: number)
  if (omp_target_is_present(c_loc(number), 0) /= 0) error stop 5
end program
