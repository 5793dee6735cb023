#pragma once

#include "tests/kernels/cuda-double/pv-double.h"

/* Held throughout each call. */
extern GMutex pv_double_lock;

#define PV_DOUBLE_LOCK() g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&pv_double_lock)

/* Starts a call that needs the current card, and returns from it if it is to fail. */
#define PV_DOUBLE_ENTER()                   \
  PV_DOUBLE_LOCK ();                        \
  cudaError_t entered = pv_double_enter (); \
  if (entered != cudaSuccess)               \
  return entered

cudaError_t pv_double_enter (void);
void pv_double_make_context (void);

/* The current card, and that of an index, both as they are numbered before CUDA_VISIBLE_DEVICES; -1 if none.
 */
int pv_double_get_card (void);
int pv_double_find_card (int index);

gboolean pv_double_is_old (int card);
gboolean pv_double_damages_copies_from (int card);

/* As after an illegal address: from now on every call fails. */
void pv_double_lose_cards (cudaError_t status);

/* The storage behind @size bytes of a card's memory; NULL if it has no such bytes. */
char *pv_double_translate (int card, const void *address, gsize size);

/* @work is done when something waits for it, and @data is then freed. Fails unless the stream is the current
 * card's. */
cudaError_t pv_double_enqueue (cudaStream_t stream, void (*work) (gpointer data), gpointer data);
void pv_double_drain_card (int card);
