/* The tensors that a placement has to move. */
#pragma once

#include "core/place/pv-optimised.h"

/* One copy serves all the consumers of a tensor on one device. */
typedef struct
{
  PvEndpoint tensor;
  guint from;
  guint to;         /* the same device, for a copy between the host's and a GPU's memory */
  gboolean to_host; /* the direction of such a copy */
  gint64 bytes;     /* or PV_UNKNOWN */
  gboolean in_step;
  gboolean stays_on_host; /* both its ends are in host memory, so it never crosses the bus */
  gboolean is_loose;      /* it lies on no edge, since the runtime itself is its only reader */
} PvCopy;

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

/* Any thread. Of a function there are only the copies of the step, since nothing else has been optimised. */
PvCopies *pv_copies_new (const PvOptimised *optimised, const PvShapes *shapes);
PvCopies *pv_copies_ref (PvCopies *self);
void pv_copies_unref (PvCopies *self);

/* The index in @between of the copy of @tensor to a device; PV_NONE if there is none. */
guint pv_copies_find (const PvCopies *self, PvEndpoint tensor, guint to);

/* A new array of PvLinkTotal that owns them, the step's largest first. */
GPtrArray *pv_copies_list_links (const PvCopies *self);

void pv_copy_total_add (PvCopyTotal *self, const PvCopy *copy);

/* "602 kB", "602 kB + ?" or "size unknown". */
char *pv_copy_total_dup_size (const PvCopyTotal *self);

/* "2 copies, 48 bytes", or "no copies". */
char *pv_copy_total_to_string (const PvCopyTotal *self);

/* pv-feed-copies.c: a new array of PvCopy, for the feeds of a PvCopies. */
GArray *pv_list_feed_copies (const PvOptimised *optimised, const PvShapes *shapes);

#define pv_copies_get(array, index) (&g_array_index (array, PvCopy, index))
