/* What the attributes of convolutions and pools mean. Their tensors start with a batch and channels. */
#pragma once

#include "core/frameworks/onnx/ops/pv-onnx-families.h"

#define PV_ONNX_N_LEADING_AXES 2

/* A node's window along each of the axes that follow those. */
typedef struct
{
  int n_axes;
  PvWindowAxis axes[PV_MAX_RANK];
  PvWindowPadding paddings[PV_MAX_RANK];
} PvOnnxWindow;

/* Sets @image to the shape of the first input and, unless it is NULL, @filter to that of the row's. Both get
 * the rank that either has. */
gboolean pv_onnx_read_image (const PvOpContext *context, PvShape *image, PvShape *filter, GError **error);

/* Sets all of @window but its outputs and their padding. @filter is NULL for a pool. */
gboolean pv_onnx_read_window (const PvOpContext *context, const PvShape *image, const PvShape *filter,
                              PvOnnxWindow *window, GError **error);

/* Sets all of @window, and gives the axes of @image their sizes in the result. */
gboolean pv_onnx_slide_window (const PvOpContext *context, PvShape *image, const PvShape *filter,
                               PvOnnxWindow *window, GError **error);

/* The last one or two axes of @window, over a @batch of images with @channels. */
PvWindowing pv_onnx_window_get_plane (const PvOnnxWindow *self, gint64 batch, gint64 channels);

/* A new array of gint64 that has, for each position of the window and then for each tap, the pixel under
 * that; or -1 in the padding. NULL if there are too many. */
GArray *pv_onnx_window_list_pixels (const PvOnnxWindow *self, const PvOpContext *context, GError **error);
