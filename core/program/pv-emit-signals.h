/* Fourier transforms of the rows of a matrix, as products with a matrix of waves. A complex number is two
 * elements side by side. */
#pragma once

#include "core/program/pv-emit.h"

/* The matrix of waves grows with the square of this. */
#define PV_MAX_TRANSFORM_LENGTH 8192

/* The first @n_bins complex numbers of the spectrum of each row of real @samples. */
PvOperand pv_emit_spectrum (PvProgram *self, const PvOperand *samples, gint64 n_bins);

/* The @length real samples of each row of @spectra, which has the first length / 2 + 1 complex numbers. */
PvOperand pv_emit_signal (PvProgram *self, const PvOperand *spectra, gint64 length);
