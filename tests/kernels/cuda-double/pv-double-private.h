/* What the files of the double share. Cards are numbered as they are before CUDA_VISIBLE_DEVICES applies. */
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

/* Gives the current card a context, counts the call, and returns the status that the call is to have. */
cudaError_t pv_double_enter (void);

/* Notes that the current card has a context. */
void pv_double_make_context (void);

/* The thread's current card; -1 if there is none. */
int pv_double_get_card (void);

/* The card that CUDA's callers know by @index; -1 if there is none. */
int pv_double_find_card (int index);

/* Whether PV_DOUBLE_OLD_CARD names @card. */
gboolean pv_double_is_old (int card);

/* Whether a copy from @card to the other card loses its last byte. */
gboolean pv_double_damages_copies_from (int card);

/* As after an illegal address: from now on every call fails. */
void pv_double_lose_cards (cudaError_t status);

/* The storage behind @size bytes of a card's memory; NULL if it has no such bytes. */
char *pv_double_translate (int card, const void *address, gsize size);

/* @work is done when something waits for it, and @data is then freed. Fails unless the stream is the current
 * card's. */
cudaError_t pv_double_enqueue (cudaStream_t stream, void (*work) (gpointer data), gpointer data);

/* Does all the work that waits in the streams of @card. */
void pv_double_drain_card (int card);
