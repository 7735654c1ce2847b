! OpenMP: 5.0
program main
  implicit none
  integer(2) :: x
  integer :: i
  x = 6
  !$omp target simd map(tofrom: x)
  do i = 1, 1
  end do
end program
