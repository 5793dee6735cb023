/* The peer of bench_gpu.py: cuBLAS and plain copies on card 0, with nothing around them. It prints the median
 * milliseconds of a step. */
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>

#define USAGE                                           \
  "usage: bare-cuda products N_STEPS SIDE N_PRODUCTS\n" \
  "       bare-cuda upload|copy N_STEPS N_BYTES\n"

#define CHECK(call)      \
  if ((int) (call) != 0) \
  g_error ("%s failed", #call)

typedef struct
{
  cudaStream_t stream;
  guint n_steps;

  int side;
  int n_products;
  cublasHandle_t blas;
  void *matrices[3];

  size_t n_bytes;
  enum cudaMemcpyKind direction;
  void *source;
  void *target;
} Bench;

/* The first factor is random and the second takes means, as in Placeviz's graph. */
static void
fill_matrices (Bench *self)
{
  size_t count = (size_t) self->side * (size_t) self->side;
  g_autofree float *values = g_new (float, count);

  for (int i = 0; i < 3; i++)
    {
      for (size_t k = 0; k < count; k++)
        values[k] = i == 2 ? 1 / (float) self->side : (float) g_random_double ();
      CHECK (cudaMalloc (&self->matrices[i], count * sizeof (float)));
      CHECK (cudaMemcpyAsync (self->matrices[i], values, count * sizeof (float), cudaMemcpyHostToDevice,
                              self->stream));
      CHECK (cudaStreamSynchronize (self->stream));
    }
}

static void
multiply (const Bench *self)
{
  const float one = 1, zero = 0;
  int n = self->side;

  for (int i = 0; i < self->n_products; i++)
    CHECK (cublasSgemm_v2 (self->blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, self->matrices[2], n,
                           self->matrices[i % 2], n, &zero, self->matrices[1 - i % 2], n));
}

static void
copy (const Bench *self)
{
  CHECK (cudaMemcpyAsync (self->target, self->source, self->n_bytes, self->direction, self->stream));
}

static int
compare_times (gconstpointer a, gconstpointer b)
{
  return (*(const gint64 *) a > *(const gint64 *) b) - (*(const gint64 *) a < *(const gint64 *) b);
}

static double
time_median (const Bench *self, void (*step) (const Bench *self))
{
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (gint64));
  guint middle = self->n_steps / 2;

  for (guint i = 0; i < self->n_steps; i++)
    {
      gint64 start = g_get_monotonic_time ();

      step (self);
      CHECK (cudaStreamSynchronize (self->stream));
      g_array_append_vals (times, &(gint64){ g_get_monotonic_time () - start }, 1);
    }
  g_array_sort (times, compare_times);
  return (double) g_array_index (times, gint64, middle) / 1000;
}

static double
time_products (Bench *self)
{
  CHECK (cublasCreate_v2 (&self->blas));
  CHECK (cublasSetStream_v2 (self->blas, self->stream));
  fill_matrices (self);
  return time_median (self, multiply);
}

static double
time_copies (Bench *self)
{
  CHECK (cudaMalloc (&self->target, self->n_bytes));
  CHECK (self->direction == cudaMemcpyHostToDevice
             ? cudaHostAlloc (&self->source, self->n_bytes, cudaHostAllocPortable)
             : cudaMalloc (&self->source, self->n_bytes));
  return time_median (self, copy);
}

static int
read_number (const char *text)
{
  guint64 number;

  if (g_ascii_string_to_unsigned (text, 10, 1, G_MAXINT, &number, NULL))
    return (int) number;
  fputs (USAGE, stderr);
  exit (EXIT_FAILURE);
}

int
main (int argc, char **argv)
{
  gboolean multiplies = argc == 5 && g_str_equal (argv[1], "products");
  gboolean uploads = argc == 4 && g_str_equal (argv[1], "upload");
  Bench self = { .direction = uploads ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToDevice };

  if (!multiplies && !uploads && !(argc == 4 && g_str_equal (argv[1], "copy")))
    {
      fputs (USAGE, stderr);
      return EXIT_FAILURE;
    }

  self.n_steps = (guint) read_number (argv[2]);
  if (multiplies)
    {
      self.side = read_number (argv[3]);
      self.n_products = read_number (argv[4]);
    }
  else
    self.n_bytes = (size_t) read_number (argv[3]);

  CHECK (cudaStreamCreateWithFlags (&self.stream, cudaStreamNonBlocking));
  printf ("%f\n", multiplies ? time_products (&self) : time_copies (&self));
  return EXIT_SUCCESS;
}
