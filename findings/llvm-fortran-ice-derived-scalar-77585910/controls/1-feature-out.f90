! OpenMP: 5.0
module shared
  implicit none
  type type1
    integer :: f1
  end type
end module

program main
  use shared
  implicit none
  type(type1) :: s
  !$omp target map(to: s)
  !$omp end target
end program
