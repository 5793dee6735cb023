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
  PV_WORK_OTHER,
} PvWorkKind;

typedef struct
{
  PvWorkKind kind;
  double operations;
  double traffic;    /* the bytes that it reads and writes */
  double memory;     /* the bytes that it holds */
  gboolean is_guess; /* a shape was not known */
} PvWork;

/* @context has its outputs inferred. It may have any op, with any inputs. */
PvWork pv_work_estimate (const PvOpContext *context);

/* For a handle, these are of what is behind it. */
double pv_tensor_info_guess_count (const PvTensorInfo *self);
double pv_tensor_info_guess_bytes (const PvTensorInfo *self);
