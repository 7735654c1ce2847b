program main
  $USES
  implicit none
  character(16) :: argument
  integer :: first, last, k
  call get_command_argument(1, argument)
  read (argument, *) first
  call get_command_argument(2, argument)
  read (argument, *) last
  ! The device starts here, so that no case's time limit has to allow for that.
  k = 0
  !$$SENTINEL $KERNEL $COPYk)
  k = k + 1
  !$$SENTINEL end $KERNEL
  do k = first, last
    print '(a,i0)', 'CASE ', k
    flush(6)
    select case (k)
$CALLS
    end select
  end do
end program
