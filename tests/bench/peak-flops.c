/* Prints how many billion float32 operations a second all of OpenMP's threads manage on registers alone. */
#include <omp.h>
#include <stdio.h>

#define N_TURNS 20000000
#define N_TRIES 7

/* Enough sums side by side to hide the latency of two units, and few enough for 16 registers. */
#define N_SUMS 12

/* A multiplication and an addition. */
#define OPERATIONS 2

#define DEFINE_SPIN(name, n_lanes, attributes)                                                        \
  attributes static double name (void)                                                                \
  {                                                                                                   \
    typedef float Vector __attribute__ ((vector_size ((n_lanes) * sizeof (float))));                  \
    volatile float half = 0.5f;                                                                       \
    Vector factor = (Vector){ 0 } + half;                                                             \
    Vector sums[N_SUMS];                                                                              \
                                                                                                      \
    for (int i = 0; i < N_SUMS; i++)                                                                  \
      sums[i] = factor + (float) i;                                                                   \
    for (int turn = 0; turn < N_TURNS; turn++)                                                        \
      _Pragma ("GCC unroll 12") for (int i = 0; i < N_SUMS; i++) sums[i] = sums[i] * factor + factor; \
    for (int i = 0; i < N_SUMS; i++)                                                                  \
      half = half + sums[i][0] + sums[i][(n_lanes) -1];                                               \
    return (double) N_TURNS * N_SUMS * (n_lanes) *OPERATIONS;                                         \
  }

DEFINE_SPIN (spin_on_4_lanes, 4, )
#ifdef __x86_64__
DEFINE_SPIN (spin_on_8_lanes, 8, __attribute__ ((target ("avx2,fma"))))
DEFINE_SPIN (spin_on_16_lanes, 16, __attribute__ ((target ("avx512f"))))
#endif

/* Returns the number of operations. */
static double
spin (void)
{
#ifdef __x86_64__
  if (__builtin_cpu_supports ("avx512f"))
    return spin_on_16_lanes ();
  if (__builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("fma"))
    return spin_on_8_lanes ();
#endif
  return spin_on_4_lanes ();
}

int
main (void)
{
  double best = 0;

  for (int i = 0; i < N_TRIES; i++)
    {
      double start = omp_get_wtime ();
      double rate = 0;

#pragma omp parallel reduction(+ : rate)
      rate += spin ();
      rate /= omp_get_wtime () - start;
      best = rate > best ? rate : best;
    }
  printf ("%.1f\n", best / 1e9);
  return 0;
}
