// OpenMP: 5.0

int main(void) {
  int x;
  #pragma omp target parallel
  #pragma omp for lastprivate(x)
  for (int i = 0; i < 1; i++)
    x = 7;
}
