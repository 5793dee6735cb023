/* A GPU backend whose memory is the host's, and whose blocks have one thread each. It serves only the
 * conformance suite, which neither times a device nor stages copies for it. */
#include <string.h>

#include "kernels/gpu/pv-gpu.h"
#include "kernels/gpu/reference/pv-reference.h"

struct PvContext
{
  PvGpu gpu;
};

#define AS_CODE(ID, suffix, Element, size, class) [PV_DTYPE_##ID] = &pv_reference_##suffix,

static const PvReferenceCode *const code[PV_N_DTYPES] = { PV_COMPUTED_TYPES (AS_CODE) };

static PvContext *
reference_open (guint index, GError **error)
{
  PvContext *context = g_new0 (PvContext, 1);

  context->gpu.block_size = PV_REFERENCE_BLOCK_SIZE;
  return context;
}

static void
reference_close (PvContext *context)
{
  pv_gpu_clear (context);
  g_free (context);
}

static gpointer
reference_allocate (PvContext *context, gsize size, GError **error)
{
  gpointer block = g_try_malloc (size);

  if (!block)
    pv_set_out_of_memory (error, size);
  return block;
}

static void
reference_release (PvContext *context, gpointer block, gsize size)
{
  g_free (block);
}

static gboolean
reference_write (PvContext *context, PvAddress to, gconstpointer data, gsize size, GError **error)
{
  memcpy (pv_address_get_pointer (to), data, size);
  return TRUE;
}

static gboolean
reference_read (PvContext *context, PvAddress from, gpointer data, gsize size, GError **error)
{
  memcpy (data, pv_address_get_pointer (from), size);
  return TRUE;
}

static gboolean
reference_finish (PvContext *context, GError **error)
{
  return TRUE;
}

gboolean
pv_gpu_prepare_library (PvContext *context, const PvLaunch *launch, PvLibraryOffer *offer, GError **error)
{
  return TRUE;
}

gboolean
pv_gpu_prepare_kernel (PvContext *context, PvGpuCall *call, const char **activity, GError **error)
{
  return TRUE;
}

void
pv_gpu_discard_call (PvGpuCall *call)
{
}

gboolean
pv_gpu_run_kernel (PvContext *context, const PvGpuCall *call, const PvAddress *slots, GError **error)
{
  PvReferenceKernel kernel = code[pv_primitive_get_computed_type (&call->args.p)]->kernels[call->kernel];
  char *pointers[PV_N_SLOTS];

  for (guint i = 0; i < PV_N_SLOTS; i++)
    pointers[i] = pv_address_get_pointer (slots[i]);
  for (gint64 block = 0; block < call->n_blocks; block++)
    kernel (pointers, &call->args,
            (PvThread){ .n_items = call->n_items, .n_blocks = call->n_blocks, .block = block });
  return TRUE;
}

gboolean
pv_gpu_run_gemm (PvContext *context, PvGpuCall *call, const PvAddress *slots, GError **error)
{
  code[call->args.p.dtype]->multiply (&call->args.p.gemm, pv_address_get_pointer (slots[PV_SLOT_A]),
                                      pv_address_get_pointer (slots[PV_SLOT_B]),
                                      pv_address_get_pointer (slots[PV_SLOT_OUT]));
  return TRUE;
}

const PvBackend pv_backend = {
  .version = PV_BACKEND_VERSION,
  .is_host = TRUE,
  .open = reference_open,
  .close = reference_close,
  .allocate = reference_allocate,
  .release = reference_release,
  .write = reference_write,
  .read = reference_read,
  .prepare = pv_gpu_prepare,
  .launch = pv_gpu_launch,
  .discard = pv_gpu_discard,
  .finish = reference_finish,
};
