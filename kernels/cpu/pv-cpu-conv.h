/* What convolutions on oneDNN share with their gradients. */
#pragma once

#include "kernels/cpu/pv-cpu-call.h"

/* Whether oneDNN can be trusted with the convolution of @primitive. */
gboolean pv_conv_suits_onednn (const PvPrimitive *primitive);

/* A divisor of the batch, which keeps one call short enough to be stopped soon. */
gint64 pv_conv_count_images_per_call (const PvPrimitive *primitive);

/* A new layout of images with their channels last. */
PvDnnlLayout *pv_dnnl_lay_out_images (gint64 n_images, gint64 channels, gint64 rows, gint64 columns);

/* A new layout of the filter as it lies in its operand, or if @is_packed, one that leaves the choice to
 * oneDNN. */
PvDnnlLayout *pv_dnnl_lay_out_filter (const PvConv *p, gboolean is_packed);
