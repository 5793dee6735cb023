/* The emitters that go by indices, which may be of any type of integer. One that is out of range fails the
 * run. */
#pragma once

#include "core/program/pv-emit.h"

/* The slices of @x along @axis that @indices pick. The first @batch_dims axes of both go together. That axis
 * is not empty, unless the result is. */
PvOperand pv_emit_gather (PvProgram *self, const PvOperand *x, const PvOperand *indices, int axis,
                          int batch_dims);

/* @base after the op of @scatter has been applied to the slices along @axis that @indices pick, and to
 * @updates. Those have as many elements as pv_emit_gather() would give. This sets the scatter's indexing. */
PvOperand pv_emit_scatter (PvProgram *self, PvScatter scatter, const PvOperand *base,
                           const PvOperand *indices, const PvOperand *updates, int axis, int batch_dims);

/* @indices as int64. Each has to be below @length, which is not 0, and not negative. */
PvOperand pv_emit_checked_indices (PvProgram *self, const PvOperand *indices, gint64 length);

/* The last axis of @coordinates has an index for each of the first axes of @shape, none of which is empty.
 * The result lacks that axis, and has the position of each slice among all. */
PvOperand pv_emit_positions (PvProgram *self, const PvOperand *coordinates, const PvShape *shape);

/* The slices of @x along @axis at the @n_indices places in @indices. */
PvOperand pv_emit_pick (PvProgram *self, const PvOperand *x, int axis, const gint64 *indices,
                        gint64 n_indices);

/* @indices as int64, with @length added to those that are negative. */
PvOperand pv_emit_from_end (PvProgram *self, const PvOperand *indices, gint64 length);

/* Bools with a new @axis of that @depth, which are true at the place that each of @indices names. No index
 * fails. */
PvOperand pv_emit_one_hot (PvProgram *self, const PvOperand *indices, int axis, gint64 depth);

/* The matrices of @x with zeros outside the diagonals from @lowest to @highest. The main diagonal is 0. */
PvOperand pv_emit_band (PvProgram *self, const PvOperand *x, gint64 lowest, gint64 highest);

/* @x with each sequence reversed as far as its length goes. The vector @lengths goes along @batch_axis. */
PvOperand pv_emit_reverse_sequences (PvProgram *self, const PvOperand *x, const PvOperand *lengths,
                                     int batch_axis, int sequence_axis);
