! The Fortran interface to ferry.h, which explains each function. A name must end in c_null_char.
! The module has only interfaces, so there is no object file to link.
module ferry
  use, intrinsic :: iso_c_binding
  implicit none

  real(c_double), parameter :: ferry_forever = 1e30_c_double

  enum, bind(c)
    enumerator :: ferry_success = 0, ferry_error_invalid_argument, ferry_error_bad_name, ferry_error_not_found
    enumerator :: ferry_error_exists, ferry_error_wrong_size, ferry_error_wrong_device, ferry_error_timeout
    enumerator :: ferry_error_abandoned, ferry_error_permission, ferry_error_out_of_memory, ferry_error_failed
  end enum

  interface
    type(c_ptr) function ferry_last_error() bind(c)
      import
    end function

    integer(c_int) function ferry_buffer_create(name, size, device, buffer) bind(c)
      import
      character(kind=c_char), intent(in), optional :: name(*)
      integer(c_size_t), value :: size
      integer(c_int), value :: device
      type(c_ptr), intent(out) :: buffer
    end function

    integer(c_int) function ferry_buffer_open(name, size, device, timeout, buffer) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: size
      integer(c_int), value :: device
      real(c_double), value :: timeout
      type(c_ptr), intent(out) :: buffer
    end function

    integer(c_int) function ferry_buffer_open_or_create(name, size, device, buffer, created) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: size
      integer(c_int), value :: device
      type(c_ptr), intent(out) :: buffer
      integer(c_int), intent(out) :: created
    end function

    type(c_ptr) function ferry_buffer_pointer(buffer) bind(c)
      import
      type(c_ptr), value :: buffer
    end function

    integer(c_size_t) function ferry_buffer_size(buffer) bind(c)
      import
      type(c_ptr), value :: buffer
    end function

    integer(c_int) function ferry_buffer_publish(buffer) bind(c)
      import
      type(c_ptr), value :: buffer
    end function

    integer(c_int) function ferry_buffer_wait(buffer, timeout) bind(c)
      import
      type(c_ptr), value :: buffer
      real(c_double), value :: timeout
    end function

    integer(c_int) function ferry_buffer_close(buffer) bind(c)
      import
      type(c_ptr), value :: buffer
    end function

    integer(c_int) function ferry_buffer_export(buffer, descriptor, allocation_size) bind(c)
      import
      type(c_ptr), value :: buffer
      integer(c_int), intent(out) :: descriptor
      integer(c_size_t), intent(out) :: allocation_size
    end function

    integer(c_int) function ferry_buffer_import(descriptor, size, device, buffer) bind(c)
      import
      integer(c_int), value :: descriptor, device
      integer(c_size_t), value :: size
      type(c_ptr), intent(out) :: buffer
    end function

    integer(c_int) function ferry_event_create(name, device, event) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: device
      type(c_ptr), intent(out) :: event
    end function

    integer(c_int) function ferry_event_open(name, device, timeout, event) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: device
      real(c_double), value :: timeout
      type(c_ptr), intent(out) :: event
    end function

    integer(c_int) function ferry_event_signal(event, interop) bind(c)
      import
      type(c_ptr), value :: event
      integer(c_intptr_t), value :: interop
    end function

    integer(c_int) function ferry_event_wait(event, count, interop, timeout) bind(c)
      import
      type(c_ptr), value :: event
      integer(c_int64_t), value :: count
      integer(c_intptr_t), value :: interop
      real(c_double), value :: timeout
    end function

    integer(c_int) function ferry_event_close(event) bind(c)
      import
      type(c_ptr), value :: event
    end function
  end interface
end module
