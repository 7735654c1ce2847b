! OpenMP: 5.0
module shared
  implicit none
  type type1
    integer :: f1
  end type
  !$omp declare mapper(mapper1: type1 :: r) map(r%f1)
end module

program main
  use shared
  implicit none
  type(type1) :: s
  !$omp target map(mapper(mapper1), to: s)
  !$omp end target
end program
