/* What the host tells a GPU kernel. Both sides read this file, so they agree on the layout. */
#pragma once

#include "core/program/pv-primitive.h"

/* The kernels, as X (ID, name). */
/* clang-format off */
#define PV_ALL_KERNELS(X)              \
  X (COPY, copy)                       \
  X (CAST, cast)                       \
  X (GATHER, gather)                   \
  X (SELECT, select)                   \
  X (MAP, map)                         \
  X (SCATTER, scatter)                 \
  X (RANDOM, random)                   \
  X (REDUCE, reduce)                   \
  X (SCAN, scan)                       \
  X (MULTIPLY, multiply)               \
  X (POOL, pool)                       \
  X (CONVOLVE, convolve)               \
  X (UNFOLD, unfold)                   \
  X (POOL_GRADIENT, pool_gradient)     \
  X (IMAGE_GRADIENT, image_gradient)   \
  X (FILTER_GRADIENT, filter_gradient) \
  X (SOFTMAX, softmax)                 \
  X (NORMALISE, normalise)
/* clang-format on */

#define PV_AS_KERNEL_ID(ID, name) PV_KERNEL_##ID,

typedef enum
{
  PV_ALL_KERNELS (PV_AS_KERNEL_ID) PV_N_KERNELS,
} PvKernelId;

/* The buffers that every kernel is given. */
enum
{
  PV_SLOT_OUT,
  PV_SLOT_FAULT, /* an int32 that a kernel sets if its data allows no result */
  PV_SLOT_IN,
  PV_N_SLOTS = PV_SLOT_IN + PV_MAX_OPERANDS,
};

typedef struct
{
  PvPrimitive p;
  gint64 element_size; /* of what is moved */
  gint64 first_pixel;  /* the output pixel at which an unfolding starts */
  gint64 n_parts;      /* the threads that share the work for one element, or for one column of a scatter */
  gint64 n_candidates; /* the positions for each row that an earlier pass left in the second operand; or 0 */
  gint64 divisor;      /* what a mean divides its sum by */
} PvKernelArgs;
