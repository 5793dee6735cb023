/* A box within a tensor, which is what a checkpoint stores of a variable that is sharded or partitioned. */
#pragma once

#include "core/base/pv-wire.h"
#include "core/graph/pv-shape.h"

typedef struct
{
  gint64 start[PV_MAX_RANK];
  PvShape shape;
} PvSlice;

/* Reads a TensorSliceProto into @out. FALSE unless it lies within @whole. */
gboolean pv_slice_read (PvWire proto, const PvShape *whole, PvSlice *out);

/* Reads into @out what RestoreV2 takes: "3 5 -:0,2" is the first two columns of a [3, 5]. FALSE unless it is
 * of @whole. */
gboolean pv_slice_parse (const char *text, const PvShape *whole, PvSlice *out);

/* New bytes: the key in the index of the slice of @tensor that @proto describes. pv_slice_read() has accepted
 * @proto. */
GBytes *pv_slice_dup_key (const char *tensor, PvWire proto);

/* The box that @a and @b share, which may have no elements. */
PvSlice pv_slice_intersect (const PvSlice *a, const PvSlice *b);

/* Copies the elements that @from and @to share. @is_filled has a byte for each element of @to, which is set
 * for those. */
void pv_slice_copy (const PvSlice *from, const guint8 *from_data, const PvSlice *to, guint8 *to_data,
                    gsize element_size, guint8 *is_filled);
