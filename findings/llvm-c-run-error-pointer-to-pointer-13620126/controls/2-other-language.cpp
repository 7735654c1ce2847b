// OpenMP: 5.0

int main(void) {
  int *a[2];
  a[0] = new int;
  #pragma omp target map(tofrom: a[0][0:1]) map(to: a)
  {
  }
}
