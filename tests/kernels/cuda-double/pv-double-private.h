/* What the files of the double share. Cards are numbered as they are before CUDA_VISIBLE_DEVICES applies. */
#pragma once

#include "tests/kernels/cuda-double/pv-double.h"

/* What fresh memory holds. As floats it is NaNs, so reading it spoils the result. */
#define PV_DOUBLE_FRESH_BYTE 0xFF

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

/* Whether PV_DOUBLE_QUIRK is @name. */
gboolean pv_double_has_quirk (const char *name);

/* Does what PV_DOUBLE_MISHAP asks for, if that is to happen at this @moment. */
void pv_double_misbehave (const char *moment);

/* Counts a kernel or a product that the card is starting on, and traces it. */
void pv_double_note_launch (const char *name);

typedef void (*PvDoubleWorkFunc) (gconstpointer data);

/* @func is called on a copy of the @size bytes of @data when something waits for it. Fails unless the stream
 * is the current card's. */
cudaError_t pv_double_enqueue (cudaStream_t stream, PvDoubleWorkFunc func, gconstpointer data, gsize size);

/* Whether the work that is put into @stream goes into a graph. */
gboolean pv_double_is_capturing (cudaStream_t stream);

/* Does all the work that waits in the streams of @card. */
void pv_double_drain_card (int card);
