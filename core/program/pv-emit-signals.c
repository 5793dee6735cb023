#include "core/program/pv-emit-signals.h"

#include <math.h>

#include "core/program/pv-emit-indices.h"
#include "core/program/pv-emit-layers.h"

/* The matrix with a row for each of @length samples, and a cosine and a sine for each frequency. */
static PvOperand
emit_waves (PvProgram *self, PvDType dtype, gint64 length, gint64 n_bins)
{
  g_autofree double *circle = g_new (double, 2 * (gsize) length);
  PvOperand times = pv_emit_count (self, length);
  PvOperand frequencies = pv_emit_count (self, n_bins);
  PvOperand phases;
  PvOperand waves;

  for (gint64 i = 0; i < length; i++)
    {
      circle[2 * i] = cos (2 * G_PI * (double) i / (double) length);
      circle[2 * i + 1] = 2 * i % length == 0 ? 0 : -sin (2 * G_PI * (double) i / (double) length);
    }

  times = pv_operand_along (&times, 0, 2);
  phases = pv_emit_binary (self, PV_SCALAR_MUL, &times, &frequencies);
  phases = pv_emit_by_scalar (self, PV_SCALAR_MOD, &phases, (double) length);
  waves = pv_emit_reals (self, dtype, &PV_SHAPE (length, 2), circle);
  waves = pv_emit_gather (self, &waves, &phases, 0, 0);
  return pv_operand_reshape (&waves, &PV_SHAPE (length, 2 * n_bins));
}

PvOperand
pv_emit_spectrum (PvProgram *self, const PvOperand *samples, gint64 n_bins)
{
  PvOperand waves = emit_waves (self, samples->dtype, samples->shape.dim[1], n_bins);

  return pv_emit_product (self, samples, FALSE, &waves, FALSE);
}

/* Each frequency but the lowest and the highest stands for its negative twin too. */
PvOperand
pv_emit_signal (PvProgram *self, const PvOperand *spectra, gint64 length)
{
  gint64 width = spectra->shape.dim[1];
  g_autofree double *weights = g_new (double, (gsize) width);
  PvOperand waves = emit_waves (self, spectra->dtype, length, width / 2);
  PvOperand scale;

  for (gint64 i = 0; i < width; i++)
    weights[i] = (i / 2 == 0 || i / 2 * 2 == length ? 1.0 : 2.0) / (double) length;
  scale = pv_emit_reals (self, spectra->dtype, &PV_SHAPE (width), weights);
  waves = pv_emit_binary (self, PV_SCALAR_MUL, &waves, &scale);
  return pv_emit_product (self, spectra, FALSE, &waves, TRUE);
}
