/* How much an op has to do, judged by its shapes. A dimension that is not known counts as 1. */
#pragma once

#include "core/ops/pv-op-context.h"

typedef enum
{
  PV_WORK_NONE,        /* it hands on what it is given, or reads only shapes */
  PV_WORK_HOLD,        /* it only holds its value */
  PV_WORK_ELEMENTWISE, /* it can be fused into the op before it, and write over its input */
  PV_WORK_PADDING,     /* a convolution that reads it can do it for nothing */
  PV_WORK_PRODUCT,
  PV_WORK_CONVOLUTION,
  PV_WORK_DEPTHWISE,
  PV_WORK_POOL,
  PV_WORK_OTHER,
} PvWorkKind;

typedef struct
{
  PvWorkKind kind;
  double operations;
  double traffic;        /* the bytes that it reads and writes */
  double memory;         /* the bytes of its outputs */
  PvDType dtype;         /* of its arithmetic, if that is in floating point; else unknown */
  gboolean is_guess;     /* a shape was not known */
  gboolean lacks_size;   /* that of a floating-point tensor was not known, so the work may be far more */
  gboolean overwrites;   /* its first output can take the place of an input of the same size */
  gboolean accumulates;  /* in a loop, it keeps what it writes in every turn */
  gboolean has_shortcut; /* a convolution that Winograd's method or an FFT does with less arithmetic */
} PvWork;

/* How the work of an op follows from its tensors. A row of the op table points to one. */
typedef struct
{
  PvWorkKind kind;
  double operations_per_element; /* of its largest tensor */
  gboolean overwrites;           /* as in PvWork; an elementwise op always does */

  /* Corrects @work, which takes each tensor to be read or written once. It may be NULL. It must not trust the
   * number of inputs, their ranks or the attributes. */
  void (*refine) (const PvOpContext *context, PvWork *work);
} PvOpCost;

/* It hands on what it is given, or reads only shapes. */
extern const PvOpCost pv_cost_none;

/* It only holds its value. */
extern const PvOpCost pv_cost_hold;

/* It pads with zeros, which a convolution that follows can do for nothing. */
extern const PvOpCost pv_cost_padding;

/* It works element by element, and each takes one operation. */
extern const PvOpCost pv_cost_elementwise;

/* It works element by element, and each takes a division or a square root. */
extern const PvOpCost pv_cost_division;

/* It works element by element, and each takes a function such as exp. */
extern const PvOpCost pv_cost_transcendental;

/* Each element takes as long as a random draw, and the op cannot be fused. */
extern const PvOpCost pv_cost_intricate;

/* It takes as long as pv_cost_intricate, and can write over its input. */
extern const PvOpCost pv_cost_softmax;

/* It reads only the elements that it writes. */
extern const PvOpCost pv_cost_pick;

/* The work of the node of @context, whose outputs have been inferred. It may have any inputs, and an op with
 * no row. */
PvWork pv_work_estimate (const PvOpContext *context);

/* What is known of that @input, or of a tensor of unknown shape if the node has none such. The result is
 * borrowed. */
const PvTensorInfo *pv_work_get_input (const PvOpContext *context, guint input);

/* What is known of the first output, or of a tensor of unknown shape if the node has none. The result is
 * borrowed. */
const PvTensorInfo *pv_work_get_output (const PvOpContext *context);

/* Sets the operations of a convolution or of one of its gradients. @filter ends in the axes of the channels
 * that come in and go out, and @image is shaped like what the forward pass writes. */
void pv_work_count_convolution (PvWork *work, const PvTensorInfo *filter, const PvTensorInfo *image);

/* For an op whose tensors are all small but for those like @image: it makes @n_passes over that. */
void pv_work_count_passes (PvWork *work, const PvTensorInfo *image, double n_passes);

/* The size of @axis, which counts from the end if it is negative; 1 if that is not known or there is no such
 * axis. */
double pv_shape_guess_dim (const PvShape *shape, int axis);

/* The shape of the tensor or, for a handle, of what is behind it. */
PvShape pv_tensor_info_guess_shape (const PvTensorInfo *self);

/* The number of elements in the tensor or, for a handle, in what is behind it. */
double pv_tensor_info_guess_count (const PvTensorInfo *self);

/* The bytes of the tensor or, for a handle, of what is behind it. */
double pv_tensor_info_guess_bytes (const PvTensorInfo *self);
