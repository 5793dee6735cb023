#pragma once

#include "core/graph/pv-dtype.h"

#define PV_MAX_RANK 8

/* A rank, a dimension or a size that is not known. */
#define PV_UNKNOWN (-1)

typedef struct
{
  int rank;
  gint64 dim[PV_MAX_RANK];
} PvShape;

#define PV_SHAPE_UNKNOWN ((PvShape){ .rank = PV_UNKNOWN })
#define PV_SHAPE_SCALAR ((PvShape){ .rank = 0 })

/* The number of elements; PV_UNKNOWN if that is not known, or does not fit in 63 bits. */
gint64 pv_shape_count (const PvShape *self);

/* The product of the dimensions from @first_axis to before @end_axis; PV_UNKNOWN if that is not known, or
 * does not fit in 63 bits. */
gint64 pv_shape_count_range (const PvShape *self, int first_axis, int end_axis);

/* The bytes of a tensor of this shape; PV_UNKNOWN if that is not known, or does not fit in 63 bits. */
gint64 pv_shape_bytes (const PvShape *self, PvDType dtype);

/* The sum; PV_UNKNOWN if either term is, or if it does not fit in 63 bits. */
gint64 pv_dim_add (gint64 a, gint64 b);

/* The product: 0 if either factor is 0, else PV_UNKNOWN if either is unknown or it does not fit in 63 bits.
 */
gint64 pv_dim_multiply (gint64 a, gint64 b);

/* Adds what @other knows to @self. FALSE, with @self unchanged, if they contradict each other. */
gboolean pv_shape_merge (PvShape *self, const PvShape *other);

/* Sets an unknown @dim to @other. FALSE if both are known and differ. */
gboolean pv_dim_merge (gint64 *dim, gint64 other);

/* Keeps only what holds for @other too. */
void pv_shape_relax (PvShape *self, const PvShape *other);

gboolean pv_shape_equal (const PvShape *a, const PvShape *b);

/* Where the rank is unknown, so is each dimension. A negative @axis counts from the end. */
gint64 pv_shape_get_dim (const PvShape *self, int axis);

/* Inserts @dim before @axis. The rank becomes unknown if it would exceed PV_MAX_RANK, and an unknown one
 * stays so. */
void pv_shape_insert (PvShape *self, int axis, gint64 dim);

/* Appends the dimensions of @other from @first_axis to before @end_axis. The rank becomes unknown if that of
 * either shape is, or if it would exceed PV_MAX_RANK. */
void pv_shape_append (PvShape *self, const PvShape *other, int first_axis, int end_axis);

/* Removes the dimension at @axis. An unknown rank stays unknown. */
void pv_shape_remove (PvShape *self, int axis);

/* All but the last two axes of @self, which has at least two or an unknown rank. */
PvShape pv_shape_get_batch (const PvShape *self);

/* NumPy's rule. FALSE if the shapes cannot be broadcast together. */
gboolean pv_shape_broadcast (const PvShape *a, const PvShape *b, PvShape *out);

/* Gives a shape of unknown rank that many unknown dimensions. FALSE if it has another rank. */
gboolean pv_shape_set_rank (PvShape *self, int rank);

/* Text in a struct, so that a message can hold several without anything to free. */
typedef struct
{
  char text[PV_MAX_RANK * 22 + 3];
} PvShapeText;

/* "[2, ?]", "[]" for a scalar, "[...]" for an unknown rank. */
PvShapeText pv_shape_format (const PvShape *self);
#define PV_SHAPE_TEXT(shape) (pv_shape_format (shape).text)

/* The shape with these sizes. */
#define PV_SHAPE(...) \
  ((PvShape){ .rank = (int) G_N_ELEMENTS (((gint64[]){ __VA_ARGS__ })), .dim = { __VA_ARGS__ } })
