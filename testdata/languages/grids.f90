module grids
  type :: grid
    integer :: cells(2, 3)
    real, allocatable :: heap(:)
    integer :: shifted(-1:4)
  end type
  type(grid) :: first
  integer :: table(4, 5, 6), line(7)
contains
  subroutine bump(n)
    integer :: n
    n = n + 1
  end subroutine
end module
