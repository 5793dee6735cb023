/* The cards, the thread's current one, and failures. */
#include <signal.h>
#include <unistd.h>

#include "tests/kernels/cuda-double/pv-double-private.h"

PvDouble pv_double;
GMutex pv_double_lock;

static _Thread_local int current;
static cudaError_t fatal;
static gboolean has_peer_access[PV_DOUBLE_N_CARDS];

/* As in CUDA, an entry that names no card ends the list. */
int
pv_double_find_card (int index)
{
  const char *visible = g_getenv ("CUDA_VISIBLE_DEVICES");
  g_auto (GStrv) entries = g_strsplit (visible ? visible : "0,1", ",", -1);
  guint64 card = 0;

  if (index < 0)
    return -1;
  for (int i = 0; i <= index; i++)
    if (!entries[i] || !g_ascii_string_to_unsigned (entries[i], 10, 0, PV_DOUBLE_N_CARDS - 1, &card, NULL))
      return -1;
  return (int) card;
}

int
pv_double_get_card (void)
{
  return pv_double_find_card (current);
}

gboolean
pv_double_is_old (int card)
{
  const char *old = g_getenv ("PV_DOUBLE_OLD_CARD");

  return old && g_ascii_digit_value (old[0]) == card;
}

gboolean
pv_double_has_quirk (const char *name)
{
  return g_strcmp0 (g_getenv ("PV_DOUBLE_QUIRK"), name) == 0;
}

static gboolean
is_mishap_due (const char *mishap, const char *moment)
{
  g_autofree char *wanted = g_strconcat (mishap, "@", moment, NULL);

  return g_strcmp0 (g_getenv ("PV_DOUBLE_MISHAP"), wanted) == 0;
}

void
pv_double_misbehave (const char *moment)
{
  if (is_mishap_due ("crash", moment))
    {
      /* A sanitizer would make an exit status of it. */
      signal (SIGSEGV, SIG_DFL);
      raise (SIGSEGV);
    }
  if (is_mishap_due ("kill", moment))
    raise (SIGKILL);
  if (is_mishap_due ("loss", moment))
    pv_double_lose_cards (cudaErrorIllegalAddress);
  while (is_mishap_due ("hang", moment))
    pause ();
}

static gboolean
are_peers (const char *kind)
{
  return g_strcmp0 (g_getenv ("PV_DOUBLE_PEERS"), kind) == 0;
}

gboolean
pv_double_damages_copies_from (int card)
{
  return has_peer_access[card] && are_peers ("damaging");
}

void
pv_double_lose_cards (cudaError_t status)
{
  fatal = status;
}

static cudaError_t
count_call (void)
{
  if (++pv_double.n_calls != pv_double.failing_call)
    return fatal;
  if (pv_double.failure == cudaErrorIllegalAddress)
    fatal = pv_double.failure;
  return pv_double.failure;
}

void
pv_double_make_context (void)
{
  g_assert_cmpint (pv_double_get_card (), >=, 0);
  pv_double.has_context[pv_double_get_card ()] = TRUE;
}

cudaError_t
pv_double_enter (void)
{
  pv_double_make_context ();
  return count_call ();
}

const char *
cudaGetErrorString (cudaError_t status)
{
  if (status == cudaErrorIllegalAddress)
    return "an illegal address";
  return status == cudaErrorUnknown ? "an injected failure" : "a misuse";
}

cudaError_t
cudaGetLastError (void)
{
  PV_DOUBLE_LOCK ();

  return fatal;
}

cudaError_t
cudaDriverGetVersion (int *version)
{
  *version = pv_double.failure == cudaErrorInsufficientDriver ? 0 : CUDART_VERSION;
  return cudaSuccess;
}

/* Like the real one, it leaves the count alone when it fails. */
cudaError_t
cudaGetDeviceCount (int *count)
{
  PV_DOUBLE_LOCK ();
  cudaError_t status = count_call ();

  pv_double_misbehave ("discovery");
  if (status != cudaSuccess)
    return status;
  if (pv_double_find_card (0) < 0)
    return cudaErrorNoDevice;

  *count = 0;
  while (pv_double_find_card (*count) >= 0)
    ++*count;
  return cudaSuccess;
}

cudaError_t
cudaGetDeviceProperties (struct cudaDeviceProp *properties, int device)
{
  int card = pv_double_find_card (device);

  if (card < 0)
    return cudaErrorInvalidDevice;

  if (pv_double_is_old (card))
    *properties = (struct cudaDeviceProp){ .major = 6, .minor = 1 };
  else
    *properties = (struct cudaDeviceProp){ .major = 8, .minor = 0 };
  g_snprintf (properties->name, sizeof properties->name, "Test double %d, not a GPU", card);
  properties->totalGlobalMem = PV_DOUBLE_CARD_MEMORY;
  return cudaSuccess;
}

cudaError_t
cudaDeviceGetAttribute (int *value, enum cudaDeviceAttr attribute, int device)
{
  PV_DOUBLE_ENTER ();
  struct cudaDeviceProp properties;
  cudaError_t status = cudaGetDeviceProperties (&properties, device);

  if (status == cudaSuccess)
    *value = properties.major;
  return status;
}

/* It is not counted, because releasing starts with it too. */
cudaError_t
cudaSetDevice (int device)
{
  PV_DOUBLE_LOCK ();

  if (pv_double_find_card (device) < 0)
    return cudaErrorInvalidDevice;
  current = device;
  pv_double_make_context ();
  return fatal;
}

cudaError_t
cudaSetDeviceFlags (unsigned flags)
{
  PV_DOUBLE_ENTER ();

  pv_double.yields[pv_double_get_card ()] = flags == cudaDeviceScheduleYield;
  return cudaSuccess;
}

cudaError_t
cudaDeviceCanAccessPeer (int *can, int device, int peer)
{
  PV_DOUBLE_ENTER ();

  *can = device != peer && !are_peers ("apart");
  return cudaSuccess;
}

cudaError_t
cudaDeviceEnablePeerAccess (int peer, unsigned flags)
{
  PV_DOUBLE_ENTER ();

  if (peer == current || pv_double_find_card (peer) < 0 || flags != 0 || are_peers ("apart"))
    return cudaErrorInvalidDevice;
  if (has_peer_access[pv_double_get_card ()])
    return cudaErrorPeerAccessAlreadyEnabled;
  pv_double.n_launches_before_peer_access = pv_double.n_launches;
  has_peer_access[pv_double_get_card ()] = TRUE;
  pv_double.has_context[pv_double_find_card (peer)] = TRUE;
  return cudaSuccess;
}
