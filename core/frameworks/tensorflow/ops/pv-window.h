/* What the attributes of convolutions and pools mean. Primitives have the channels last, and a node may not.
 */
#pragma once

#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

/* The variants of a convolution and of its gradients. */
enum
{
  PV_CONV_DENSE,
  PV_CONV_DEPTHWISE,
};

/* Sizes up to this can be multiplied and added without care. */
#define PV_MAX_EXTENT G_MAXINT32

extern const PvOpAttr pv_conv_attrs[];
extern const PvOpAttr pv_max_pool_attrs[];
extern const PvOpAttr pv_average_pool_attrs[];

/* Sets @conv from a @context whose inputs are the image and the filter. */
gboolean pv_window_describe_conv (const PvOpContext *context, PvConv *conv, GError **error);

/* Sets @pool from a @context whose first input is the image. */
gboolean pv_window_describe_pool (const PvOpContext *context, PvPool *pool, gint64 *depth, GError **error);

/* The shape of what a primitive gives. */
PvShape pv_window_get_result_shape (const PvWindowing *window, gint64 channels);

/* Sets the shape of the first output to that, in the node's own order of axes. */
void pv_window_set_result_shape (const PvOpContext *context, const PvWindowing *window, gint64 channels);

/* An @input of rank 4, with its channels last. */
PvOperand pv_window_take_image (const PvLowering *self, guint input);

/* Makes @image, which has its channels last, the first output. */
void pv_window_give_image (const PvLowering *self, const PvOperand *image);

/* Sets the work of a convolution or of one of its gradients. */
void pv_window_count_convolution (const PvOpContext *context, PvWork *work, const PvTensorInfo *source,
                                  const PvTensorInfo *filter, const PvTensorInfo *result);
