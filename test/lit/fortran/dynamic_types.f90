! Kernels call through bindings and procedure pointers, and test dynamic types, of objects that the host or the kernel has made.
! REQUIRES: flang, gpu
! BUILD: mkdir -p %t.modules && %fc -fdo-concurrent-to-openmp=device %s -o %t
! BUILD: %fc -fdo-concurrent-to-openmp=device -O0 %s -o %t.O0
! RUN: %run
! RUN: %run.O0
module gases
  implicit none
  type, abstract :: gas
    integer :: scale = 1
  contains
    procedure :: describe
    procedure(law), deferred :: pressure
  end type
  abstract interface
    pure integer function law(this, energy)
      import
      class(gas), intent(in) :: this
      integer, intent(in) :: energy
    end function
    integer function limiter(x)
      integer, intent(in) :: x
    end function
  end interface
  type, extends(gas) :: ideal
  contains
    procedure :: pressure => ideal_pressure
  end type
  type, extends(ideal) :: tabulated
    integer, allocatable :: table(:)
  contains
    procedure :: pressure => tabulated_pressure
  end type
  type :: material
    class(gas), allocatable :: gas
    procedure(limiter), pointer, nopass :: limit => null()
  end type
contains
  ! It has no GPU code, and comes before the other binding in the type's table.
  subroutine describe(this)
    class(gas), intent(in) :: this
    integer :: unit
    open (newunit=unit, status='scratch')
    write (unit, *) this%scale
  end subroutine

  pure integer function ideal_pressure(this, energy)
    class(ideal), intent(in) :: this
    integer, intent(in) :: energy
    ideal_pressure = this%scale*energy
  end function

  pure integer function tabulated_pressure(this, energy)
    !$omp declare target
    class(tabulated), intent(in) :: this
    integer, intent(in) :: energy
    tabulated_pressure = this%scale*this%table(energy)
  end function

  integer function twice(x)
    !$omp declare target indirect
    integer, intent(in) :: x
    twice = 2*x
  end function

  integer function negated(x)
    !$omp declare target enter(negated) indirect(.true.)
    integer, intent(in) :: x
    negated = -x
  end function

  integer function classify(object)
    !$omp declare target
    class(gas), intent(in) :: object
    classify = 0
    select type (object)
    type is (ideal)
      classify = 1
    class is (ideal)
      classify = 2
    end select
  end function

  subroutine evaluate(object, pressures)
    class(gas), intent(in) :: object
    integer :: pressures(3), i
    call object%describe()
    do concurrent(i=1:3)
      pressures(i) = object%pressure(i)
    end do
  end subroutine
end module

program dynamic_types
  use gases
  implicit none
  type(material) :: materials(2)
  class(gas), allocatable :: row(:), air
  procedure(limiter), pointer :: chosen
  integer :: found(2, 4), pressures(3), i
  logical :: facts(3)
  allocate (materials(1)%gas, source=ideal(3))
  allocate (materials(2)%gas, source=tabulated(2, [10, 20, 40]))
  materials(1)%limit => twice
  materials(2)%limit => negated
  chosen => negated

  !$omp target teams distribute parallel do map(to: materials) map(from: found)
  do i = 1, 2
    found(i, 1) = materials(i)%gas%pressure(3)
    found(i, 2) = classify(materials(i)%gas)
    found(i, 3) = materials(i)%limit(5)
    found(i, 4) = chosen(i)
  end do
  if (any(found /= reshape([9, 80, 1, 2, 10, -5, -1, -2], [2, 4]))) error stop 'objects of the host'

  allocate (air, source=ideal(3))
  !$omp target map(to: air) map(from: pressures)
  pressures = air%pressure(4)
  !$omp end target
  if (any(pressures /= 12)) error stop 'an object of an abstract type'

  !$omp target map(to: materials) map(from: pressures, facts)
  block
    class(gas), allocatable, target :: own
    class(gas), pointer :: alias
    allocate (ideal :: own)
    pressures(1) = own%pressure(7)
    facts(1) = same_type_as(own, materials(1)%gas)
    own = materials(2)%gas
    alias => own
    pressures(2) = alias%pressure(2)
    pressures(3) = classify(alias)
    facts(2) = extends_type_of(own, materials(1)%gas)
    facts(3) = .not. extends_type_of(materials(1)%gas, own)
  end block
  if (any(pressures /= [7, 40, 2]) .or. .not. all(facts)) error stop 'objects of the kernel'

  call evaluate(materials(1)%gas, pressures)
  if (any(pressures /= [3, 6, 9])) error stop 'do concurrent'
  call evaluate(materials(2)%gas, pressures)
  if (any(pressures /= [20, 40, 80])) error stop 'do concurrent with components'
  allocate (row(3), source=[(tabulated(i, [5]), i=1, 3)])
  do concurrent(i=1:3)
    pressures(i) = row(i)%pressure(1)
  end do
  if (any(pressures /= [5, 10, 15])) error stop 'do concurrent on an array'
end program
