/* The shape rules of the ops that several frameworks have. Each framework reads its own attributes, and gives
 * a list of integers as a tensor, whether that was an input or an attribute. Unless a function says
 * otherwise, it reads the first input of @context and sets the shape of the first output. */
#pragma once

#include "core/ops/pv-op.h"

/* How a window meets the two ends of an axis. */
typedef struct
{
  gint64 before;
  gint64 after;
  gboolean is_same;   /* there is as much as it takes to have a window for each stride */
  gboolean rounds_up; /* a last window that does not quite fit counts too */
} PvWindowPadding;

/* Makes @self the vector that spells @shape. Its values are allocated in @arena. */
void pv_tensor_info_spell (PvTensorInfo *self, const PvShape *shape, PvArena *arena);

/* A vector with the integers of the attribute @list. Its values are allocated in the context's arena. */
PvTensorInfo pv_op_context_spell_list (const PvOpContext *self, const PvValue *list);

/* The output is a scalar with that @number, which may be PV_UNKNOWN. */
gboolean pv_infer_number (const PvOpContext *context, gint64 number);

/* A shape rule: the output is the number of elements. */
gboolean pv_infer_size (const PvOpContext *context, GError **error);

/* The elements get the shape that @wanted spells, in which one size may be -1. */
gboolean pv_infer_reshaped (const PvOpContext *context, const PvTensorInfo *wanted, GError **error);

/* The @named axes are dropped or, if the list is empty, all those of size 1. */
gboolean pv_infer_squeezed (const PvOpContext *context, const PvTensorInfo *named, GError **error);

/* Sets a bit of @axes for each axis in @list that is known. */
gboolean pv_read_axes (const PvOpContext *context, const PvTensorInfo *list, guint *axes, GError **error);

/* The axes in @list are dropped, or get the size 1. */
gboolean pv_infer_reduced (const PvOpContext *context, const PvTensorInfo *list, gboolean keeps_dims,
                           GError **error);

/* Gives @shape as many axes as a tensor of the shape @list has rows. The error calls that tensor @what. */
gboolean pv_match_axes (const PvOpContext *context, const char *what, const PvShape *list, PvShape *shape,
                        GError **error);

/* Sets @order to the @rank axes that @perm names, with PV_UNKNOWN for those that are not known. */
gboolean pv_read_order (const PvOpContext *context, const PvTensorInfo *perm, int rank, gint64 *order,
                        GError **error);

/* The axes are put in the order of the vector @perm. */
gboolean pv_infer_transposed (const PvOpContext *context, const PvTensorInfo *perm, GError **error);

/* The @parts are joined along @named_axis, which counts from the end if it is negative, and may be
 * PV_NO_VALUE. */
gboolean pv_infer_joined (const PvOpContext *context, const PvTensorInfo *const *parts, guint n_parts,
                          gint64 named_axis, GError **error);

/* The outputs, of which there is at least one, are @whole cut along @axis: into @sizes, or with NULL evenly.
 */
gboolean pv_infer_cut (const PvOpContext *context, const PvShape *whole, int axis, const PvTensorInfo *sizes,
                       GError **error);

/* A shape rule: each axis is repeated as often as the second input says. */
gboolean pv_infer_tile (const PvOpContext *context, GError **error);

/* An axis of size @depth is inserted at @named_axis. */
gboolean pv_infer_one_hot (const PvOpContext *context, gint64 named_axis, gint64 depth, GError **error);

/* The output has the shape of @params, with @axis replaced by the axes of @indices, less the @batch_dims that
 * both share. */
gboolean pv_infer_gathered (const PvOpContext *context, const PvShape *params, const PvShape *indices,
                            int axis, int batch_dims, GError **error);

/* Each row of the second input picks a slice, by the axes that follow the first @batch_dims. */
void pv_infer_gathered_slices (const PvOpContext *context, int batch_dims);

/* Sets m, k and n of @gemm, which says what is transposed, from the matrices in the last two axes of @a and
 * @b. */
gboolean pv_size_product (const PvOpContext *context, const PvShape *a, const PvShape *b, PvGemm *gemm,
                          GError **error);

/* The output has the product @gemm for each pair of matrices in @a and @b, whose batches are broadcast. */
gboolean pv_infer_product (const PvOpContext *context, const PvShape *a, const PvShape *b, const PvGemm *gemm,
                           GError **error);

/* Works out the output and the padding of @axis. Its taps, stride, dilation and paddings fit in 31 bits. */
gboolean pv_fit_window (const PvOpContext *context, PvWindowAxis *axis, PvWindowPadding padding,
                        GError **error);
