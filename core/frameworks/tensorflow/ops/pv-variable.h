/* How lowerings use the variables behind handles and references. */
#pragma once

#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

/* The types of a row that takes handles as well. */
#define PV_WITH_HANDLES(dtypes) ((dtypes) | PV_HANDLES)

/* Sets @value to that of the variable behind an @input, in a type that backends compute with. That has to be
 * @dtype. */
gboolean pv_lowering_load (const PvLowering *self, guint input, PvDType dtype, PvOperand *value,
                           GError **error);

/* Gives that variable a new @value. If the op has an output, it is the reference to its first variable. */
void pv_lowering_store (const PvLowering *self, guint input, const PvOperand *value);
