/* What a backend plug-in provides. It needs this header and GLib, and nothing else of the core. */
#pragma once

#include <gmodule.h>

#include "core/base/pv-error.h"
#include "core/program/pv-primitive.h"

#define PV_BACKEND_VERSION 5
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

/* A primitive with its operands. It is prepared once, and launched on each step. */
typedef struct
{
  const PvPrimitive *primitive;
  PvAddress in[PV_MAX_OPERANDS]; /* the output overlaps none of them */
  PvAddress out;
  guint constants;       /* a bit for each operand that is filled already and will never change */
  guint64 step;          /* counts from 0 */
  const gint *stopped;   /* atomic; once it is set, a long launch may return with its work undone */
  gboolean is_repeated;  /* it belongs to the step, not to the set-up */
  const char **activity; /* atomic; a slow preparation puts a static text here, to be shown while it lasts */

  /* For the backend to fill in when it prepares. */
  gpointer prepared;
  gsize prepared_size; /* the device memory that it holds */
  guint absorbed;      /* the constants that it has no more need of, having a copy in a layout of its own */
} PvLaunch;

typedef struct
{
  guint version;
  gboolean is_host; /* a block is a pointer that the host can follow */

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
    case PV_PRIMITIVE_CAST:
    case PV_PRIMITIVE_GATHER:
      return PV_ANY_RUNNABLE;
    case PV_PRIMITIVE_MAP:
    case PV_PRIMITIVE_REDUCE:
    case PV_PRIMITIVE_GEMM:
    case PV_PRIMITIVE_CONV:
    case PV_PRIMITIVE_POOL:
      return PV_NUMBERS;
    case PV_PRIMITIVE_RANDOM:
      return PV_DTYPE_BIT (PV_DTYPE_FLOAT32) | PV_DTYPE_BIT (PV_DTYPE_FLOAT64);
    }
  return 0;
}

/* Fails unless the tables define @primitive and each of its links for its type. Every backend starts to
 * prepare a launch with this, so that its loops and kernels need not check. */
static inline gboolean
pv_primitive_check_types (const PvPrimitive *primitive, GError **error)
{
  if (!pv_dtype_is_in (primitive->dtype, pv_primitive_kind_get_dtypes (primitive->kind)))
    return pv_fail_for_type (primitive->dtype, error);
  if (primitive->kind == PV_PRIMITIVE_CAST && !pv_dtype_is_runnable (primitive->cast))
    return pv_fail_for_type (primitive->cast, error);
  for (guint i = 0; i < primitive->n_links; i++)
    if (!pv_scalar_op_takes (primitive->chain[i].op, primitive->dtype))
      return pv_fail_for_type (primitive->dtype, error);
  return TRUE;
}

/* Whether some data would leave the chain of @primitive without a result. A link that can fail is its chain's
 * only one. */
static inline gboolean
pv_primitive_chain_can_fail (const PvPrimitive *primitive)
{
  return primitive->n_links > 0 && pv_scalar_op_can_fail (primitive->chain[0].op, primitive->dtype);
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

/* Fails with the message for a gather whose indices hold @index, which is out of range, at @position. */
static inline gboolean
pv_fail_in_gather (const PvPrimitive *primitive, gint64 position, gint64 index, GError **error)
{
  return pv_fail (error, PV_ERROR_RUN, _ ("element %lld of its indices is %lld, but must be from 0 to %lld"),
                  (long long) position, (long long) index, (long long) primitive->gather.length - 1);
}
