/* The few operations that every op is lowered to, and all that a backend has to implement.
 * Buffers are dense and row-major. Counts, strides and offsets are in elements. */
#pragma once

#include "core/graph/pv-shape.h"
#include "core/program/pv-scalar-ops.h"

#define PV_MAX_LINKS 8
#define PV_MAX_OPERANDS (2 + PV_MAX_LINKS)

typedef enum
{
  PV_PRIMITIVE_MAP, /* reads its operand through a broadcast; its chain does the rest */
  PV_PRIMITIVE_COPY,
  PV_PRIMITIVE_CAST,
  PV_PRIMITIVE_REDUCE,
  PV_PRIMITIVE_GATHER,
  PV_PRIMITIVE_GEMM,
  PV_PRIMITIVE_CONV,
  PV_PRIMITIVE_POOL,
  PV_PRIMITIVE_RANDOM,
  PV_PRIMITIVE_SELECT,
  PV_PRIMITIVE_SCATTER,
  PV_PRIMITIVE_SCAN,
  PV_PRIMITIVE_IMAGE_GRADIENT,  /* of a PvConv, from the gradient of its result and from its filter */
  PV_PRIMITIVE_FILTER_GRADIENT, /* of a PvConv, from its image and from the gradient of its result */
  PV_PRIMITIVE_POOL_GRADIENT, /* of a PvPool, from the gradient of its result and, for a maximum, its image */
  PV_PRIMITIVE_SOFTMAX,       /* of PvRowScaling */
  PV_PRIMITIVE_NORMALISE,     /* of PvRowScaling */
} PvPrimitiveKind;

/* Broadcasting that depends on no shape: element i of the output reads element (i / inner) % length. */
typedef struct
{
  gint64 inner;
  gint64 length;
  gint64 period; /* unless it is 0, the operand has another @length elements for each so many of the output */
} PvBroadcast;

/* Applies a scalar op to what the chain has so far, and if it is binary to the primitive's next operand. */
typedef struct
{
  PvScalarOp op;
  gboolean is_swapped;   /* the operand is the first argument */
  PvBroadcast broadcast; /* of the operand */
  float slope;           /* of PV_SCALAR_LEAKY_RELU and PV_SCALAR_ELU */
} PvChainLink;

/* Where each index of a shape lies in a buffer. A stride may be negative, or 0 to repeat an element. */
typedef struct
{
  gint64 offset;
  gint64 stride[PV_MAX_RANK];
} PvStrides;

/* Leaves the rest of its output alone, for other copies to fill. @shape has rank 1 or more. */
typedef struct
{
  PvShape shape;
  PvStrides from;
  PvStrides to;
} PvStridedCopy;

typedef enum
{
  PV_REDUCER_SUM,
  PV_REDUCER_MEAN, /* for floats alone */
  PV_REDUCER_PRODUCT,
  PV_REDUCER_MAX,
  PV_REDUCER_MIN,

  /* These give the first such position as an int64, and pass over a NaN. */
  PV_REDUCER_ARG_MAX,
  PV_REDUCER_ARG_MIN,
} PvReducer;

/* Folds [outer, length, inner] into [outer, inner]. */
typedef struct
{
  PvReducer reducer;
  gint64 outer;
  gint64 length;
  gint64 inner;
} PvReduce;

/* Picks [batch, outer, n_indices, inner] from [batch, outer, length, inner], by int64 [batch, n_indices].
 * Fails on an index that is out of range. */
typedef struct
{
  gint64 batch;
  gint64 outer;
  gint64 length;
  gint64 n_indices;
  gint64 inner;
} PvGather;

/* The reverse of a gather. It copies its first operand, and then applies @op to each slice that the indices
 * in the second pick, and to the matching slice of the third, in their order. @op cannot fail. */
typedef struct
{
  PvGather indexing;
  PvScalarOp op;
  gboolean skips_negative; /* else such an index is out of range too */
} PvScatter;

/* Takes each element from its first operand where the third, a bool, is true, and else from the second. */
typedef struct
{
  PvBroadcast broadcasts[3];
} PvSelect;

/* The running sums or products along the middle axis of [outer, length, inner]. */
typedef struct
{
  PvReduce reduce;
  gboolean is_exclusive; /* each leaves its own element out */
  gboolean is_reversed;
} PvScan;

/* No row of a softmax or a normalisation is longer, so that one thread, or one group of them, can take it. */
#define PV_LONGEST_ROW 8192

/* Rows that are each scaled by what is measured of them. A normalisation divides by the root of the mean
 * square plus @epsilon. */
typedef struct
{
  gint64 length;
  float epsilon;
  gboolean is_centred; /* a normalisation first takes the mean away */
} PvRowScaling;

/* Where the matrices of a batch lie in a buffer. A stride is 0 where they are one and the same. */
typedef struct
{
  gint64 offset;
  gint64 leading;      /* from one row to the next, as they are stored */
  gint64 stride;       /* from one matrix to the next */
  gint64 group_stride; /* from the first matrix of one group to that of the next */
} PvMatrices;

/* @n_groups times @batch products of [m, k] and [k, n], as attention has one for each sequence and head. A
 * transposed operand is stored the other way round. The results fill the output. */
typedef struct
{
  gint64 n_groups;
  gint64 batch;
  gint64 m;
  gint64 n;
  gint64 k;
  PvMatrices a;
  PvMatrices b;
  PvMatrices out;
  gboolean transpose_a;
  gboolean transpose_b;
} PvGemm;

/* A window along one axis: tap t of position i is at i * stride + t * dilation - padding, where that lies
 * within the input. */
typedef struct
{
  gint64 in;
  gint64 out;
  gint64 taps;
  gint64 stride;
  gint64 dilation;
  gint64 padding;
} PvWindowAxis;

/* The axis that an image has only for form's sake. */
#define PV_SINGLE_POSITION ((PvWindowAxis){ .in = 1, .out = 1, .taps = 1, .stride = 1, .dilation = 1 })

/* Over images of [batch, rows, columns, channels]. */
typedef struct
{
  gint64 batch;
  gint64 channels;
  PvWindowAxis rows;
  PvWindowAxis columns;
} PvWindowing;

/* The filter is [row taps, column taps, channels / groups, out_channels]. With a group for each channel,
 * this is a depthwise convolution. */
typedef struct
{
  PvWindowing window;
  gint64 out_channels;
  gint64 groups;
} PvConv;

/* The sum, mean or maximum of the taps that lie within the image. */
typedef struct
{
  PvWindowing window;
  PvReducer reducer;
} PvPool;

typedef enum
{
  PV_DISTRIBUTION_UNIFORM, /* floats in [0, 1), or integers with random bits */
  PV_DISTRIBUTION_NORMAL,
  PV_DISTRIBUTION_TRUNCATED_NORMAL,
} PvDistribution;

/* The bytes of random bits that each value of the counter gives. */
#define PV_RANDOM_BLOCK_SIZE 16

/* The operand of a PvRandom, which is three int64: a key, and the two halves of a counter. */
typedef struct
{
  guint64 key;
  guint64 low;
  guint64 high;
} PvRandomState;

/* Numbers as TensorFlow draws them; see kernels/pv-philox.h. */
typedef struct
{
  PvDistribution distribution;
  int n_bits; /* in the fraction of a uniform float */
} PvRandom;

/* No operand is empty, and nor is the output. A copy, a gather and a select take any type that a run can
 * hold, and a cast may have one narrow type. The rest take only computed types. */
typedef struct
{
  PvPrimitiveKind kind;
  PvDType dtype; /* of the first operand, or of what is drawn at random */
  gint64 count;  /* of the elements written */
  union
  {
    PvBroadcast map;
    PvStridedCopy copy;
    PvDType cast; /* a float that the integer cannot hold becomes the lowest, as on x86 */
    PvReduce reduce;
    PvGather gather;
    PvScatter scatter;
    PvSelect select;
    PvScan scan;
    PvGemm gemm;
    PvConv conv;
    PvPool pool;
    PvRandom random;
    PvRowScaling rows;
  };

  /* Of a GEMM or a convolution: the type of 16 bits from which both its operands were widened, if any. */
  PvDType narrow_type;

  /* What a map, a GEMM, a convolution or a normalisation does to each element before storing it. The operands
   * of the links follow the primitive's own. */
  PvChainLink chain[PV_MAX_LINKS];
  guint n_links;
} PvPrimitive;

/* Whether @reducer gives the position of an element, as an int64, and not a value. Kernels may call this too.
 */
PV_INLINE gboolean
pv_reducer_gives_position (PvReducer reducer)
{
  return reducer == PV_REDUCER_ARG_MAX || reducer == PV_REDUCER_ARG_MIN;
}

/* The element of an operand that element @i of the output reads. Dividing is slow, and mostly not needed.
 * Kernels may call this too. */
PV_INLINE gint64
pv_broadcast_locate (PvBroadcast broadcast, gint64 i)
{
  gint64 start = broadcast.period > 0 ? i / broadcast.period * broadcast.length : 0;

  if (broadcast.inner > 1)
    i /= broadcast.inner;
  if (i < broadcast.length)
    return start + i;
  return broadcast.length <= 1 ? start : start + i % broadcast.length;
}

/* Where the matrix starts that the @product with that number has, if each group has @batch. Kernels may call
 * this too. */
PV_INLINE gint64
pv_matrices_locate (PvMatrices matrices, gint64 batch, gint64 product)
{
  return matrices.offset + product / batch * matrices.group_stride + product % batch * matrices.stride;
}

/* One group of products with the sizes and transpositions of @gemm, whose matrices lie one after the other.
 */
static inline PvGemm
pv_gemm_make_dense (PvGemm gemm)
{
  gemm.n_groups = 1;
  gemm.a = (PvMatrices){ .leading = gemm.transpose_a ? gemm.m : gemm.k, .stride = gemm.m * gemm.k };
  gemm.b = (PvMatrices){ .leading = gemm.transpose_b ? gemm.k : gemm.n, .stride = gemm.k * gemm.n };
  gemm.out = (PvMatrices){ .leading = gemm.n, .stride = gemm.m * gemm.n };
  return gemm;
}

/* Whether one cast can go between these types that run. Any other goes through the wide type of the first. */
static inline gboolean
pv_is_direct_cast (PvDType from, PvDType to)
{
  return pv_dtype_is_in (from, PV_NUMBERS)
         || pv_dtype_is_in (to, pv_dtype_is_in (from, PV_HALVES) ? PV_FLOATS : PV_NUMBERS);
}

/* Whether the broadcast reads each element once, in order. */
static inline gboolean
pv_broadcast_is_dense (PvBroadcast broadcast, gint64 count)
{
  return broadcast.length == count;
}

/* Whether the broadcast gives each of the channels that vary fastest a value of its own. */
static inline gboolean
pv_broadcast_is_by_channel (PvBroadcast broadcast, gint64 channels)
{
  return broadcast.inner == 1 && broadcast.length == channels && broadcast.period == 0;
}

/* Whether every element of the output reads the same one. */
static inline gboolean
pv_broadcast_is_scalar (PvBroadcast broadcast)
{
  return broadcast.length == 1 && broadcast.period == 0;
}

/* Whether each position reads just the element at the same place. */
static inline gboolean
pv_window_axis_is_pointwise (const PvWindowAxis *axis)
{
  return axis->taps == 1 && axis->stride == 1 && axis->padding == 0 && axis->out == axis->in;
}

/* Whether it is a GEMM or a convolution. */
static inline gboolean
pv_primitive_is_product (const PvPrimitive *primitive)
{
  return primitive->kind == PV_PRIMITIVE_GEMM || primitive->kind == PV_PRIMITIVE_CONV;
}

/* The operands of a primitive that can have a chain, before those of its links. */
static inline guint
pv_primitive_count_own_operands (const PvPrimitive *primitive)
{
  return pv_primitive_is_product (primitive) ? 2 : 1;
}

/* The most taps of one window that lie within the image. A window can be far larger than its image. */
static inline gint64
pv_windowing_count_taps (const PvWindowing *window)
{
  return MIN (window->rows.taps, window->rows.in) * MIN (window->columns.taps, window->columns.in);
}

/* Whether the output of @primitive may be that @operand, if the two are of one size. */
static inline gboolean
pv_primitive_can_overwrite (const PvPrimitive *primitive, guint operand)
{
  PvPrimitiveKind kind = primitive->kind;

  if (kind == PV_PRIMITIVE_SCATTER || kind == PV_PRIMITIVE_SOFTMAX || kind == PV_PRIMITIVE_NORMALISE)
    return operand == 0;
  return kind == PV_PRIMITIVE_MAP;
}

/* The rest is for the host. */
#if !defined(__CUDACC__) && !defined(__OPENCL_VERSION__)

/* Whether some data would leave the chain of @primitive without a result. A link that can fail is its chain's
 * only one. */
static inline gboolean
pv_primitive_chain_can_fail (const PvPrimitive *primitive)
{
  return primitive->n_links > 0 && pv_scalar_op_can_fail (primitive->chain[0].op, primitive->dtype);
}

#endif
