#include "kernels/cuda/pv-cuda-library.h"

#include <dlfcn.h>

#ifndef PV_CUBLAS_LIBRARY
#define PV_CUBLAS_LIBRARY "libcublas.so." G_STRINGIFY (CUBLAS_VER_MAJOR)
#endif

#define AS_LOOKUP(name) { .symbol = #name, .function = (void **) &pv_cublas.name },

PvCublas pv_cublas;

/* Gives NULL, or else the reason why it failed. It does not use GModule, whose dlopen would not search the
 * folders that the build wrote into this plug-in. cuBLASLt comes along, since cuBLAS is built on it. */
static gpointer
load (gpointer unused)
{
  static const struct
  {
    const char *symbol;
    void **function;
  } lookups[] = { PV_CUBLAS_FUNCTIONS (AS_LOOKUP) };
  void *library = dlopen (PV_CUBLAS_LIBRARY, RTLD_LAZY | RTLD_LOCAL);

  if (!library)
    return g_strdup (dlerror ());
  for (guint i = 0; i < G_N_ELEMENTS (lookups); i++)
    {
      *lookups[i].function = dlsym (library, lookups[i].symbol);
      if (!*lookups[i].function)
        return g_strdup (dlerror ());
    }
  return NULL;
}

gboolean
pv_cublas_load (GError **error)
{
  static GOnce once = G_ONCE_INIT;
  const char *failure = g_once (&once, load, NULL);

  if (!failure)
    return TRUE;
  return pv_fail (
      error, PV_ERROR_RUN,
      _ ("There is a card, but no cuBLAS. Install that of CUDA %d, or add its folder to LD_LIBRARY_PATH (%s)."),
      CUBLAS_VER_MAJOR, failure);
}

/* A lost card shows here only as a failure to execute, so the stream is asked whether that is the cause. */
gboolean
pv_cublas_check (PvContext *context, cublasStatus_t status, GError **error)
{
  if (status == CUBLAS_STATUS_SUCCESS)
    return TRUE;
  if (status == CUBLAS_STATUS_ALLOC_FAILED)
    return pv_fail (error, PV_ERROR_RUN, _ ("out of memory for cuBLAS"));
  if (status == CUBLAS_STATUS_NOT_SUPPORTED)
    return pv_fail (error, PV_ERROR_UNSUPPORTED, _ ("cuBLAS has no code for this product on this card"));

  PV_CUDA (cudaStreamSynchronize, (context->compute), NULL);
  if (!pv_cuda_enter (context->index, error))
    return FALSE;
  return pv_fail (error, PV_ERROR_RUN, _ ("cuBLAS failed: %s"), pv_cublas.cublasGetStatusString (status));
}
