/* The threads of one block. The double's lock sees to it that there is only one block at a time. */
#include <ucontext.h>

#include "tests/kernels/cuda-double/pv-double-kernels.h"
#include "tests/kernels/cuda-double/pv-double-private.h"

#define STACK_SIZE (64 << 10)

/* What __builtin_setjmp() fills in. */
typedef gpointer Place[5];

typedef struct
{
  Place place;
  gboolean is_started;
  gboolean is_finished; /* with the present block */
  char stack[STACK_SIZE];
} Fibre;

static struct
{
  const PvDoubleKernel *kernel;
  const PvCudaParams *params;
  gpointer memory;
  PvThread thread; /* the one that is running */
  Place scheduler;
  Fibre fibres[PV_CUDA_BLOCK_SIZE];
} block;

/* The jumps of the C library make system calls, or upset AddressSanitizer. */
__attribute__ ((no_sanitize ("address", "thread"), noinline)) static void
jump (Place to)
{
  __builtin_longjmp (to, 1);
}

__attribute__ ((no_sanitize ("address", "thread"), noinline)) static void
switch_fibres (Place from, Place to)
{
  if (__builtin_setjmp (from) == 0)
    jump (to);
}

void
pv_double_wait_at_barrier (void)
{
  if (!pv_double.drops_barriers)
    switch_fibres (block.fibres[block.thread.lane].place, block.scheduler);
}

/* A fibre serves its lane in every block. */
static void
run_fibre (void)
{
  Fibre *self = &block.fibres[block.thread.lane];

  for (;;)
    {
      block.kernel->run (block.params, block.thread, block.memory);
      self->is_finished = TRUE;
      switch_fibres (self->place, block.scheduler);
    }
}

/* It returns when the fibre first gives way. */
__attribute__ ((no_sanitize ("address", "thread"), noinline)) static void
start_fibre (Fibre *self)
{
  ucontext_t context;

  self->is_started = TRUE;
  getcontext (&context);
  context.uc_stack = (stack_t){ .ss_sp = self->stack, .ss_size = sizeof self->stack };
  context.uc_link = NULL;
  makecontext (&context, run_fibre, 0);
  if (__builtin_setjmp (block.scheduler) == 0)
    setcontext (&context);
}

/* Runs each fibre up to its next barrier, and returns how many have finished instead. */
static guint
run_round (gboolean goes_backwards)
{
  guint n_finished = 0;

  for (guint i = 0; i < PV_CUDA_BLOCK_SIZE; i++)
    {
      Fibre *fibre;

      block.thread.lane = goes_backwards ? PV_CUDA_BLOCK_SIZE - 1 - i : i;
      fibre = &block.fibres[block.thread.lane];
      if (fibre->is_started)
        switch_fibres (block.scheduler, fibre->place);
      else
        start_fibre (fibre);
      n_finished += fibre->is_finished ? 1 : 0;
    }
  return n_finished;
}

void
pv_double_run_block (const PvDoubleKernel *kernel, const PvCudaParams *params, PvThread thread)
{
  g_autofree gpointer memory =
      memset (g_malloc (kernel->memory_size), PV_DOUBLE_FRESH_BYTE, kernel->memory_size);
  guint n_finished = 0;

  block.kernel = kernel;
  block.params = params;
  block.memory = memory;
  block.thread = thread;
  for (guint i = 0; i < PV_CUDA_BLOCK_SIZE; i++)
    block.fibres[i].is_finished = FALSE;

  /* A kernel must not count on any order. */
  for (gint64 round = thread.block; n_finished == 0; round++)
    n_finished = run_round (round % 2 == 0);
  if (n_finished < PV_CUDA_BLOCK_SIZE)
    g_error ("In %s, only some threads have reached a barrier", kernel->name);
}
