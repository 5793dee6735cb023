/* Which cards there are, and what CUDA's errors mean to the user. */
#include "kernels/cuda/pv-cuda-library.h"
#include "kernels/cuda/pv-cuda-params.h"

#define VISIBLE_VARIABLE "CUDA_VISIBLE_DEVICES"

/* CUDA writes its version 12.4 as 12040, and the compute capability 7.5 as 750. */
#define VERSION_MAJOR(version) ((version) / 1000)
#define VERSION_MINOR(version) ((version) % 1000 / 10)
#define CAPABILITY(major, minor) (100 * (major) + 10 * (minor))
#define CAPABILITY_MAJOR(capability) ((capability) / 100)
#define CAPABILITY_MINOR(capability) ((capability) % 100 / 10)

static gint fatal_status; /* atomic */

/* Fatal errors, by number, since older toolkits lack their names. */
enum
{
  ERROR_CONTAINED = 226,
  ERROR_TENSOR_MEMORY_LEAK = 721,
  ERROR_MPS_CLIENT_TERMINATED = 810,
  ERROR_EXTERNAL_DEVICE = 911,
};

static gboolean
is_fatal (cudaError_t status)
{
  switch ((int) status)
    {
    case cudaErrorECCUncorrectable:
    case cudaErrorIllegalAddress:
    case cudaErrorLaunchTimeout:
    case cudaErrorAssert:
    case ERROR_CONTAINED:
    case ERROR_TENSOR_MEMORY_LEAK:
    case ERROR_MPS_CLIENT_TERMINATED:
    case ERROR_EXTERNAL_DEVICE:
      return TRUE;
    default:
      return status >= cudaErrorHardwareStackError && status <= cudaErrorLaunchFailure;
    }
}

gboolean
pv_cuda_check (cudaError_t status, const char *call, GError **error)
{
  if (status == cudaSuccess)
    return TRUE;

  /* Or cuBLAS would take it for an error of its own next launch. */
  cudaGetLastError ();
  if (is_fatal (status))
    {
      g_atomic_int_set (&fatal_status, status);
      return pv_fail (error, PV_ERROR_RUN,
                      _ ("the card is lost: %s. Your work is unharmed, and the next run starts afresh."),
                      cudaGetErrorString (status));
    }
  if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorUnsupportedPtxVersion)
    return pv_fail (
        error, PV_ERROR_RUN,
        _ ("Placeviz was not built for this card and driver: %s. Install a newer driver, or build again with a CUDA toolkit that has the card."),
        cudaGetErrorString (status));
  return pv_fail (error, PV_ERROR_RUN, _ ("%s failed: %s"), call, cudaGetErrorString (status));
}

gboolean
pv_cuda_enter (int index, GError **error)
{
  if (!pv_cuda_check ((cudaError_t) g_atomic_int_get (&fatal_status), "", error))
    return FALSE;
  return PV_CUDA (cudaSetDevice, (index), error);
}

static gboolean
explain_missing_backend (cudaError_t status, PvDiscovery *discovery, GError **error)
{
  int driver = 0;

  if (status == cudaErrorNoDevice && g_getenv (VISIBLE_VARIABLE))
    {
      discovery->hides_gpus = TRUE;
      return pv_fail (error, PV_ERROR_RUN, _ ("%s is '%s', which leaves no card."), VISIBLE_VARIABLE,
                      g_getenv (VISIBLE_VARIABLE));
    }
  if (status == cudaErrorNoDevice)
    return pv_fail (error, PV_ERROR_RUN, _ ("NVIDIA's driver finds no card."));
  if (status != cudaErrorInsufficientDriver && status != cudaErrorStubLibrary)
    return pv_fail (error, PV_ERROR_RUN, _ ("NVIDIA's driver does not answer: %s."),
                    cudaGetErrorString (status));

  if (cudaDriverGetVersion (&driver) != cudaSuccess || driver == 0)
    return pv_fail (
        error, PV_ERROR_RUN,
        _ ("There is no NVIDIA driver. With an NVIDIA card, install one (nvidia-driver on Debian)."));
  return pv_fail (
      error, PV_ERROR_RUN,
      _ ("NVIDIA's driver is for CUDA %d.%d, but Placeviz was built with CUDA %d. Install a newer driver."),
      VERSION_MAJOR (driver), VERSION_MINOR (driver), VERSION_MAJOR (CUDART_VERSION));
}

/* The runtime has applied CUDA_VISIBLE_DEVICES already. That list is in order, so its entries say which card
 * each index is. */
static char *
describe_card (const struct cudaDeviceProp *card, int index)
{
  const char *visible = g_getenv (VISIBLE_VARIABLE);
  g_auto (GStrv) entries = g_strsplit (visible ? visible : "", ",", -1);

  if (index >= (int) g_strv_length (entries))
    return g_strdup (card->name);
  return g_strdup_printf (_ ("%s (%s makes card %s cuda:%d)"), card->name, VISIBLE_VARIABLE,
                          g_strstrip (entries[index]), index);
}

static PvFoundDevice
assess_card (const struct cudaDeviceProp *card, int index)
{
  PvFoundDevice found = { .memory = card->totalGlobalMem, .is_gpu = TRUE, .is_nvidia = TRUE };
  int needed = pv_cuda_kernels_float32.oldest_card;

  if (CAPABILITY (card->major, card->minor) >= needed)
    {
      found.name = describe_card (card, index);
      return found;
    }

  /* By the bare name, OpenCL's offer of the same card is known. */
  found.name = g_strdup (card->name);
  found.refusal = g_strdup_printf (
      _ ("%s is too old: it has compute capability %d.%d, and this build needs %d.%d. OpenCL can run it. For CUDA, build with -Dnvcc_arch=sm_%d%d and a toolkit that has it."),
      card->name, card->major, card->minor, CAPABILITY_MAJOR (needed), CAPABILITY_MINOR (needed), card->major,
      card->minor);
  return found;
}

/* Neither call gives a card a context. cuBLAS is large, so it is looked for only once there is a card for it.
 */
gboolean
pv_cuda_discover (PvDiscovery *discovery, GError **error)
{
  int n_cards = 0;
  cudaError_t status = cudaGetDeviceCount (&n_cards);
  gboolean serves_any = FALSE;

  if (status != cudaSuccess)
    return explain_missing_backend (status, discovery, error);
  if (n_cards == 0)
    return explain_missing_backend (cudaErrorNoDevice, discovery, error);

  for (int i = 0; i < n_cards; i++)
    {
      struct cudaDeviceProp card;
      PvFoundDevice found;

      if (!PV_CUDA (cudaGetDeviceProperties, (&card, i), error))
        return FALSE;
      found = assess_card (&card, i);
      serves_any |= !found.refusal;
      g_array_append_val (discovery->devices, found);
    }
  if (!serves_any)
    return TRUE;
  return pv_cublas_load (error);
}
