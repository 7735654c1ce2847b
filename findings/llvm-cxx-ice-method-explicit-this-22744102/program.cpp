// OpenMP: 5.0

struct type1 {
  int f1_;
  void work1();
};

void type1::work1() {
  #pragma omp target enter data map(to: *this)
}

int main(void) {
  type1 s;
  s.work1();
  #pragma omp target exit data map(release: s)
}
