/* The tensors that a placement has to move. */
#pragma once

#include "core/place/pv-optimised.h"

/* One copy serves all the consumers of a tensor on one device. */
typedef struct
{
  PvEndpoint tensor;
  guint from;
  guint to;         /* equal to @from for a copy between the host's and a GPU's memory */
  gboolean to_host; /* the direction of such a copy */
  guint serial;     /* as in PvCopiedRead; else 0 */
  gint64 bytes;     /* or PV_UNKNOWN */
  gboolean in_step;
  gboolean stays_on_host;   /* both its ends are in host memory, so it never crosses the bus */
  gboolean crosses_network; /* its ends are in different tasks */
  gboolean is_loose;        /* it lies on no edge, since the runtime itself is its only reader */
} PvCopy;

/* Whether @self crosses neither a bus nor a network, and so costs nothing. */
static inline gboolean
pv_copy_is_free (const PvCopy *self)
{
  return self->stays_on_host && !self->crosses_network;
}

typedef struct
{
  guint count;
  guint n_unknown; /* of them, those whose size is not known */
  gint64 bytes;    /* of the others */
} PvCopyTotal;

/* What goes from one device to another. */
typedef struct
{
  guint from;
  guint to;
  PvCopyTotal in_step;
  PvCopyTotal outside;
} PvLinkTotal;

/* Immutable. */
typedef struct
{
  GArray *between; /* PvCopy, between devices, in the order of their producers */
  GArray *within;  /* PvCopy, within one GPU */
  GArray *feeds;   /* PvCopy: an input's way from the host, or with to_host a result's way back; all loose */
  guint *by_edge;  /* index into @between, or PV_NONE */
  guint *within_by_edge; /* index into @within, or PV_NONE */
  PvCopyTotal in_step;
  PvCopyTotal outside;
} PvCopies;

/* The copies of a placement, owned by the caller. Of a function there are only the copies of the step, since
 * nothing else has been optimised. Any thread. */
PvCopies *pv_copies_new (const PvOptimised *optimised, const PvShapes *shapes);
PvCopies *pv_copies_ref (PvCopies *self);
void pv_copies_unref (PvCopies *self);

/* The index in @between of the copy of @tensor to a device; PV_NONE if there is none. */
guint pv_copies_find (const PvCopies *self, PvEndpoint tensor, guint to);

/* What goes over each link, the step's largest first: an array of pointers to PvLinkTotal, owned by the
 * caller. */
GPtrArray *pv_copies_list_links (const PvCopies *self);

/* Counts @copy in. The bytes stop at G_MAXINT64. */
void pv_copy_total_add (PvCopyTotal *self, const PvCopy *copy);

/* "602 kB", "602 kB + ?" or "size unknown". The caller frees the result. */
char *pv_copy_total_dup_size (const PvCopyTotal *self);

/* "2 copies, 48 bytes", or "no copies". The caller frees the result. */
char *pv_copy_total_to_string (const PvCopyTotal *self);

/* "2 copies per run, 48 bytes", or "no copies between devices". The caller frees the result. */
char *pv_copy_total_dup_per_run (const PvCopyTotal *self);

/* The transfers of the step's inputs and results: an array of PvCopy, owned by the caller. */
GArray *pv_list_feed_copies (const PvOptimised *optimised, const PvShapes *shapes);

#define pv_copies_get(array, index) (&g_array_index (array, PvCopy, index))
