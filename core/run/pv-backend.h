/* What a backend plug-in provides. It needs this header and GLib, and nothing else of the core. */
#pragma once

#include <gmodule.h>

#include "core/base/pv-error.h"
#include "core/ops/pv-primitive.h"

#define PV_BACKEND_VERSION 1
#define PV_BACKEND_SYMBOL "pv_backend"

/* One open device. Its calls come from one thread at a time, except that any thread may write. */
typedef struct PvContext PvContext;

/* A place in memory that the backend allocated. */
typedef struct
{
  gpointer block;
  gsize offset;
} PvAddress;

typedef struct
{
  guint version;

  PvContext *(*open) (guint index, GError **error);
  void (*close) (PvContext *context);

  gpointer (*allocate) (PvContext *context, gsize size, GError **error);
  void (*release) (PvContext *context, gpointer block);

  /* These two have finished when they return, and so has all that was launched before a read. */
  gboolean (*write) (PvContext *context, PvAddress to, gconstpointer data, gsize size, GError **error);
  gboolean (*read) (PvContext *context, PvAddress from, gpointer data, gsize size, GError **error);

  /* A backend that cannot do a primitive says so; it never has another device do it. */
  gboolean (*launch) (PvContext *context, const PvPrimitive *primitive, const PvAddress *in, PvAddress out,
                      GError **error);
} PvBackend;

G_MODULE_EXPORT extern const PvBackend pv_backend;
