/* What a backend plug-in provides. It needs this header and GLib, and nothing else of the core. */
#pragma once

#include <gmodule.h>

#include "core/base/pv-error.h"
#include "core/program/pv-primitive.h"

#define PV_BACKEND_VERSION 8
#define PV_BACKEND_SYMBOL "pv_backend"

/* A device that a backend has found. The caller of PvBackend.discover frees its strings. */
typedef struct
{
  char *name;
  guint64 memory;
  gboolean is_gpu;
  gboolean is_nvidia;
  char *refusal; /* why the backend cannot drive it; or NULL */
} PvFoundDevice;

/* What PvBackend.discover fills in. The caller provides the array, and frees the advice. */
typedef struct
{
  GArray *devices;     /* PvFoundDevice; a device's place here is its index */
  gboolean hides_gpus; /* the environment has hidden all that there may be */
  char *advice;        /* how to get a GPU that is not among them; or NULL */
} PvDiscovery;

/* One open device. Its calls come from one thread at a time, except that any thread may write or copy into
 * it. */
typedef struct PvContext PvContext;

/* A place in memory that the backend allocated. */
typedef struct
{
  gpointer block;
  gsize offset;
} PvAddress;

/* The faster ways that a backend may have, beside its plain one. Each can be turned off by itself. */
typedef enum
{
  PV_FAST_PATH_EPILOGUES = 1 << 0, /* the library adds a bias and a residual to a product, and does a ReLU */
  PV_FAST_PATH_GRAPHS = 1 << 1,    /* launches that repeat are replayed as one */
  PV_FAST_PATH_TENSOR_CORES = 1 << 2, /* for the products of 16-bit floats, which loses nothing */
  PV_FAST_PATH_TF32 = 1 << 3,         /* for those of float32 too, whose operands are then rounded */
} PvFastPaths;

/* A primitive with its operands. It is prepared once, and then launched again and again. Its operands and its
 * output may lie elsewhere each time, but for its constants. */
typedef struct
{
  const PvPrimitive *primitive;
  PvAddress in[PV_MAX_OPERANDS];
  PvAddress out;   /* it overlaps no operand, unless pv_primitive_can_overwrite() lets it be that operand */
  guint constants; /* a bit for each operand that is filled already and will never change */
  guint exclusive; /* those of them that no other launch reads */
  const gint *stopped;  /* atomic; once it is set, a long launch may return with its work undone */
  gboolean is_repeated; /* it belongs to the step, not to the set-up */
  PvFastPaths allowed;
  const char **activity; /* atomic; a slow preparation puts a static text here, to be shown while it lasts */

  /* For the backend to fill in when it prepares. */
  gpointer prepared;
  gsize prepared_size; /* the device memory that it holds */
  guint absorbed;      /* the constants that it has no more need of, having a copy in a layout of its own */
  PvFastPaths taken;
} PvLaunch;

typedef struct
{
  guint version;
  gboolean is_host;       /* a block is a pointer that the host can follow */
  PvFastPaths fast_paths; /* those that it has */

  /* Lists the devices without opening any. If it finds none, it either gives advice, or fails and says what
   * to install. The CPU backend leaves this NULL. */
  gboolean (*discover) (PvDiscovery *discovery, GError **error);

  /* Opens the device with that index in the discovery. The caller gives the context back to @close. */
  PvContext *(*open) (guint index, GError **error);
  void (*close) (PvContext *context);

  /* No size is ever 0. A block is released only when no launch is using it. */
  gpointer (*allocate) (PvContext *context, gsize size, GError **error);
  void (*release) (PvContext *context, gpointer block, gsize size);

  /* Host memory that the device of that index copies quickly. It may outlive every context; any thread. */
  gpointer (*allocate_on_host) (guint index, gsize size, GError **error);
  void (*release_on_host) (guint index, gpointer block, gsize size);

  /* These have finished when they return. Reading waits for earlier launches, but writing need not. */
  gboolean (*write) (PvContext *context, PvAddress to, gconstpointer data, gsize size, GError **error);
  gboolean (*read) (PvContext *context, PvAddress from, gpointer data, gsize size, GError **error);

  /* Both NULL if the backend cannot copy between its devices. @connect readies the way to @receiver, and
   * tells whether it avoids the host. @copy waits as @read does. */
  gboolean (*connect) (PvContext *context, PvContext *receiver, gboolean *is_direct, GError **error);
  gboolean (*copy) (PvContext *context, PvAddress from, PvContext *receiver, PvAddress to, gsize size,
                    GError **error);

  /* A backend that cannot do a primitive says so; it never has another device do it. */
  gboolean (*prepare) (PvContext *context, PvLaunch *launch, GError **error);
  gboolean (*launch) (PvContext *context, const PvLaunch *launch, GError **error);

  /* Starts several launches that have taken PV_FAST_PATH_GRAPHS, in their order. It is NULL in a backend that
   * lacks that fast path. */
  gboolean (*launch_together) (PvContext *context, const PvLaunch *const *launches, guint n_launches,
                               GError **error);

  /* Called if @prepared has been set, even by a preparation that failed. */
  void (*discard) (PvContext *context, PvLaunch *launch);

  /* All NULL if a launch has finished when it returns. Otherwise @finish waits for all launches. A stamp
   * notes when those before it are done; stamps are numbered from 0 after each @finish, and read, in
   * nanoseconds since stamp 0, after the next. */
  gboolean (*finish) (PvContext *context, GError **error);
  gboolean (*stamp) (PvContext *context, guint number, GError **error);
  gboolean (*read_stamp) (PvContext *context, guint number, gint64 *nanoseconds, GError **error);
} PvBackend;

G_MODULE_EXPORT extern const PvBackend pv_backend;

/* Where @address lies in the host's memory. It is only for a backend that is_host. */
static inline gpointer
pv_address_get_pointer (PvAddress address)
{
  return (char *) address.block + address.offset;
}

static inline gboolean
pv_address_equal (PvAddress a, PvAddress b)
{
  return a.block == b.block && a.offset == b.offset;
}

/* Sets @error to say that a block of @size bytes could not be allocated. */
static inline void
pv_set_out_of_memory (GError **error, gsize size)
{
  g_autofree char *amount = g_format_size (size);

  g_set_error (error, PV_ERROR, PV_ERROR_RUN, _ ("out of memory for %s"), amount);
}

/* Fails with the message for a primitive that a backend has no code for in @dtype. */
static inline gboolean
pv_fail_for_type (PvDType dtype, GError **error)
{
  return pv_fail (error, PV_ERROR_UNSUPPORTED,
                  _ ("this backend cannot do that operation on the type numbered %d"), (int) dtype);
}

/* The types for which a primitive of this @kind is defined. */
static inline PvDTypeSet
pv_primitive_kind_get_dtypes (PvPrimitiveKind kind)
{
  switch (kind)
    {
    case PV_PRIMITIVE_COPY:
    case PV_PRIMITIVE_GATHER:
    case PV_PRIMITIVE_SELECT:
      return PV_ANY_MOVABLE;
    case PV_PRIMITIVE_CAST:
      return PV_ANY_RUNNABLE;
    case PV_PRIMITIVE_MAP:
    case PV_PRIMITIVE_REDUCE:
    case PV_PRIMITIVE_SCAN:
    case PV_PRIMITIVE_SCATTER:
    case PV_PRIMITIVE_GEMM:
    case PV_PRIMITIVE_CONV:
    case PV_PRIMITIVE_POOL:
    case PV_PRIMITIVE_RANDOM:
      return PV_NUMBERS;
    case PV_PRIMITIVE_IMAGE_GRADIENT:
    case PV_PRIMITIVE_FILTER_GRADIENT:
    case PV_PRIMITIVE_POOL_GRADIENT:
    case PV_PRIMITIVE_SOFTMAX:
    case PV_PRIMITIVE_NORMALISE:
      return PV_FLOATS;
    }
  return 0;
}

/* The computed type whose loops or kernels do @primitive. Those that only move elements serve every type. */
static inline PvDType
pv_primitive_get_computed_type (const PvPrimitive *primitive)
{
  if (pv_primitive_kind_get_dtypes (primitive->kind) == PV_ANY_MOVABLE)
    return PV_DTYPE_INT32;
  if (primitive->kind == PV_PRIMITIVE_CAST && !pv_dtype_is_in (primitive->dtype, PV_NUMBERS))
    return primitive->cast;
  return primitive->dtype;
}

/* Fails unless the tables define @primitive and each of its links for its type. Every backend starts to
 * prepare a launch with this, so that its loops and kernels need not check. */
static inline gboolean
pv_primitive_check_types (const PvPrimitive *primitive, GError **error)
{
  if (!pv_dtype_is_in (primitive->dtype, pv_primitive_kind_get_dtypes (primitive->kind)))
    return pv_fail_for_type (primitive->dtype, error);
  if (primitive->kind == PV_PRIMITIVE_CAST
      && !(pv_dtype_is_runnable (primitive->cast) && pv_is_direct_cast (primitive->dtype, primitive->cast)))
    return pv_fail_for_type (primitive->cast, error);
  for (guint i = 0; i < primitive->n_links; i++)
    if (!pv_scalar_op_takes (primitive->chain[i].op, primitive->dtype))
      return pv_fail_for_type (primitive->dtype, error);
  return TRUE;
}

/* Fails with the message for data that left the chain of @primitive without a result, in the same words on
 * every backend. */
static inline gboolean
pv_fail_in_chain (const PvPrimitive *primitive, GError **error)
{
  const PvScalarOpInfo *info = pv_scalar_op_get_info (primitive->chain[0].op);

  if (!info)
    return pv_fail_for_type (primitive->dtype, error);
  switch (info->failure)
    {
    case PV_SCALAR_FAILURE_NEGATIVE_POWER:
      return pv_fail (error, PV_ERROR_RUN, _ ("an integer cannot be raised to a negative power"));
    case PV_SCALAR_FAILURE_ZERO_DIVISOR:
      return pv_fail (error, PV_ERROR_RUN, _ ("an integer cannot be divided by zero"));
    case PV_SCALAR_FAILURE_NONE:
      break;
    }
  return pv_fail_for_type (primitive->dtype, error);
}

/* How a gather or a scatter picks its slices; NULL for any other primitive. */
static inline const PvGather *
pv_primitive_get_indexing (const PvPrimitive *primitive)
{
  if (primitive->kind == PV_PRIMITIVE_SCATTER)
    return &primitive->scatter.indexing;
  return primitive->kind == PV_PRIMITIVE_GATHER ? &primitive->gather : NULL;
}

/* Whether some data would leave @primitive without a result. */
static inline gboolean
pv_primitive_can_fail (const PvPrimitive *primitive)
{
  return pv_primitive_get_indexing (primitive) || pv_primitive_chain_can_fail (primitive);
}

/* Fails on the first of the @indices of a gather or a scatter that is out of range. */
static inline gboolean
pv_primitive_check_indices (const PvPrimitive *primitive, const gint64 *indices, GError **error)
{
  const PvGather *indexing = pv_primitive_get_indexing (primitive);
  gboolean skips_negative = primitive->kind == PV_PRIMITIVE_SCATTER && primitive->scatter.skips_negative;

  for (gint64 i = 0; i < indexing->batch * indexing->n_indices; i++)
    if (indices[i] >= indexing->length || (indices[i] < 0 && !skips_negative))
      return pv_fail (error, PV_ERROR_RUN,
                      _ ("element %lld of its indices is %lld, but must be from 0 to %lld"), (long long) i,
                      (long long) indices[i], (long long) indexing->length - 1);
  return TRUE;
}
