#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kernels/cpu/pv-cpu.h"

#define ALIGNMENT 64

struct PvContext
{
  gsize memory;
};

static PvContext *
cpu_open (guint index, GError **error)
{
  PvContext *context = g_new0 (PvContext, 1);

  context->memory = (gsize) sysconf (_SC_PHYS_PAGES) * (gsize) sysconf (_SC_PAGESIZE);
  return context;
}

static void
cpu_close (PvContext *context)
{
  g_free (context);
}

/* Linux promises more memory than it has, and ends the process when the promise is called in. */
static gpointer
cpu_allocate (PvContext *context, gsize size, GError **error)
{
  g_autofree char *amount = NULL;
  gpointer block;

  if (size < context->memory && posix_memalign (&block, ALIGNMENT, size) == 0)
    return block;

  amount = g_format_size (size);
  g_set_error (error, PV_ERROR, PV_ERROR_RUN, _ ("out of memory for %s"), amount);
  return NULL;
}

static void
cpu_release (PvContext *context, gpointer block)
{
  free (block);
}

static void *
resolve (PvAddress address)
{
  return (char *) address.block + address.offset;
}

static gboolean
cpu_write (PvContext *context, PvAddress to, gconstpointer data, gsize size, GError **error)
{
  memcpy (resolve (to), data, size);
  return TRUE;
}

static gboolean
cpu_read (PvContext *context, PvAddress from, gpointer data, gsize size, GError **error)
{
  memcpy (data, resolve (from), size);
  return TRUE;
}

static gboolean
cpu_launch (PvContext *context, const PvPrimitive *primitive, const PvAddress *in, PvAddress out,
            GError **error)
{
  switch (primitive->kind)
    {
    case PV_PRIMITIVE_UNARY:
      pv_cpu_unary (&primitive->unary, primitive->dtype, resolve (in[0]), resolve (out));
      break;
    case PV_PRIMITIVE_BINARY:
      return pv_cpu_binary (&primitive->binary, primitive->dtype, resolve (in[0]), resolve (in[1]),
                            resolve (out), error);
    case PV_PRIMITIVE_REDUCE:
      pv_cpu_reduce (&primitive->reduce, primitive->dtype, resolve (in[0]), resolve (out));
      break;
    case PV_PRIMITIVE_GEMM:
      return pv_cpu_gemm (&primitive->gemm, primitive->dtype, resolve (in[0]), resolve (in[1]), resolve (out),
                          error);
    }
  return TRUE;
}

const PvBackend pv_backend = {
  .version = PV_BACKEND_VERSION,
  .open = cpu_open,
  .close = cpu_close,
  .allocate = cpu_allocate,
  .release = cpu_release,
  .write = cpu_write,
  .read = cpu_read,
  .launch = cpu_launch,
};
