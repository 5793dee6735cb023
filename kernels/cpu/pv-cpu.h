/* What the files of the CPU backend share. */
#pragma once

#include "core/run/pv-backend.h"

/* A function with this is compiled for each width of vector, and the loader picks the processor's. */
#if defined(__x86_64__) && !defined(__clang__) && __GNUC__ >= 12 && !defined(__SANITIZE_THREAD__)
#define PV_VECTORISED __attribute__ ((target_clones ("arch=x86-64-v4", "arch=x86-64-v3", "default"), flatten))
#else
#define PV_VECTORISED
#endif

#define PV_IN(launch, index) pv_address_get_pointer ((launch)->in[index])
#define PV_OUT(launch) pv_address_get_pointer ((launch)->out)

struct PvContext
{
  struct PvDnnlEngine *engine; /* made when it is first needed */
  gpointer scratch;            /* shared by all launches, which follow each other */
  gsize scratch_size;
};

/* Whatever PvLaunch.prepared points to starts with this. */
typedef struct
{
  gboolean (*run) (PvContext *context, const PvLaunch *launch, GError **error);
  void (*free) (PvLaunch *launch);
} PvCpuJob;

/* This many multiplications take about as long as touching one element. */
#define PV_MULTIPLICATIONS_PER_ELEMENT 4

/* Does the items from @start up to @end. FALSE if the data of one allows no result. */
typedef gboolean (*PvRangeFunc) (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer data);

/* Calls @func on ranges of @n_items, on all cores if the work is worth it, and looks often whether the launch
 * has been stopped. @cost is about the number of elements that one item touches. It returns FALSE if any call
 * of @func did. */
gboolean pv_cpu_share (const PvLaunch *launch, gint64 n_items, gint64 cost, PvRangeFunc func,
                       gconstpointer data);

/* The same for the columns of matrices, in ranges as wide as can be, since a narrow strip is slow to read. */
gboolean pv_cpu_share_columns (const PvLaunch *launch, gint64 n_columns, gint64 cost, PvRangeFunc func);

/* The number of threads that pv_cpu_share() can use. */
int pv_cpu_count_threads (void);

/* A block of @size bytes, which the caller gives back with pv_cpu_release(); NULL if there is no room. */
gpointer pv_cpu_allocate (gsize size, GError **error);

/* Gives back a block of pv_cpu_allocate(). @size is the size that was asked for. */
void pv_cpu_release (gpointer block, gsize size);

/* Gives @context a scratch of at least @size bytes. What it held is lost. */
gboolean pv_cpu_grow_scratch (PvContext *context, gsize size, GError **error);

/* The links of a launch's chain from @link on, whose operands start at @operand. */
typedef struct
{
  guint link;
  guint operand;
} PvChainRest;

/* The whole chain of a product or a convolution, which has two operands of its own. */
#define PV_WHOLE_CHAIN ((PvChainRest){ .link = 0, .operand = 2 })

/* The loops for one computed type; typed/ is compiled once for each. */
typedef struct
{
  PvRangeFunc cast;      /* from this type, or from a narrow one to it; over the output's elements */
  PvRangeFunc run_chain; /* a whole map; or, given a PvChainRest, those links on the output in place */
  PvRangeFunc draw;      /* over the blocks of random bits */
  PvRangeFunc scatter;   /* over the columns of the output, which has the first operand already */
  void (*reduce) (const PvLaunch *launch);
  PvRangeFunc scan;            /* over the lines */
  PvRangeFunc pool;            /* over the output's pixels */
  PvRangeFunc convolve;        /* over the output's pixels; it leaves the chain undone */
  PvRangeFunc pool_gradient;   /* over the images */
  PvRangeFunc image_gradient;  /* over the images */
  PvRangeFunc filter_gradient; /* over the taps */
  PvRangeFunc softmax;         /* over the rows */
  PvRangeFunc normalise;       /* over the rows */
} PvLoops;

#define PV_DECLARE_LOOPS(ID, suffix, Element, size, class) extern const PvLoops pv_loops_##suffix;

PV_COMPUTED_TYPES (PV_DECLARE_LOOPS)

/* The loops for @dtype, which is a computed type. They are static. */
const PvLoops *pv_cpu_get_loops (PvDType dtype);

/* Runs the @rest of the chain on @n_rows of the output, which are @leading apart, on @n_columns from @start
 * on. */
void pv_cpu_finish_block (const PvLaunch *launch, const PvChainRest *rest, gint64 start, gint64 n_rows,
                          gint64 n_columns, gint64 leading);

/* A PvRangeFunc that does a strided copy, over the output's elements. */
gboolean pv_cpu_copy (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused);

/* A PvRangeFunc that does a select, over the output's elements. */
gboolean pv_cpu_select (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused);

/* Does a whole gather, and fails on an index that is out of range. */
gboolean pv_cpu_gather (const PvLaunch *launch, GError **error);

/* Does a whole scatter, and fails on an index that is out of range. */
gboolean pv_cpu_scatter (const PvLaunch *launch, GError **error);

/* Keeps OpenBLAS to one thread for each call. Call it before the other pv_openblas functions, from any thread
 * and as often as you like. */
void pv_openblas_init (void);

/* How many threads may be inside OpenBLAS at once. */
int pv_openblas_get_max_callers (void);

/* Call this before OpenBLAS. It waits while OpenBLAS has all the callers that it can take. */
void pv_openblas_enter (void);

/* Call this after OpenBLAS, once for each pv_openblas_enter(). */
void pv_openblas_leave (void);

/* Does a whole product with its chain, and refuses a type or a size that it has no code for. */
gboolean pv_cpu_gemm (const PvLaunch *launch, GError **error);

/* Each packs the constant weights of a product or a convolution for the processor that it is named after, or
 * else leaves the launch as it is; see packed/. */
gboolean pv_packed_prepare_avx2 (PvContext *context, PvLaunch *launch, GError **error);
gboolean pv_packed_prepare_avx512 (PvContext *context, PvLaunch *launch, GError **error);

/* Has oneDNN ready the convolution, where it can. Otherwise the launch is left to our own loops. */
gboolean pv_cpu_conv_prepare (PvContext *context, PvLaunch *launch, GError **error);

/* Does a whole convolution with its chain, in our own loops. */
gboolean pv_cpu_conv (const PvLaunch *launch);

/* Has oneDNN ready either gradient of a convolution, where it can. */
gboolean pv_cpu_conv_gradient_prepare (PvContext *context, PvLaunch *launch, GError **error);

/* Works out either gradient of a convolution, in our own loops. */
gboolean pv_cpu_conv_gradient (const PvLaunch *launch);

/* Frees what the calls of oneDNN in @context share. */
void pv_cpu_close_engine (PvContext *context);
