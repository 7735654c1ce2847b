// OpenMP: 5.0

int main(void) {
  int a[2];
  #pragma omp target map(to: a)
  {
  }
}
