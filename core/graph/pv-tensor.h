#pragma once

#include "core/graph/pv-shape.h"

/* Immutable values in host memory, in row-major order.
 *
 * @data may hold fewer elements than the shape has. The last one then repeats, and none at all means
 * zeros, so a shape that a file merely declares costs nothing. @data may be unaligned. Each element of a
 * string tensor is a 32-bit length followed by that many bytes. */
typedef struct
{
  PvDType dtype;
  PvShape shape;
  GBytes *data;
} PvTensor;

/* A tensor that the caller owns. Takes over the reference to @data. Every dimension of @shape must be known.
 */
PvTensor *pv_tensor_new (PvDType dtype, const PvShape *shape, GBytes *data);
PvTensor *pv_tensor_ref (PvTensor *self);
void pv_tensor_unref (PvTensor *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvTensor, pv_tensor_unref)

/* A scalar that the caller owns. @dtype is one that runs; an integer type takes the nearest value that it
 * has. */
PvTensor *pv_tensor_new_scalar (PvDType dtype, double value);

/* Writes @value to @out as one element of @dtype, which is one that runs. int32 and int64 clamp it. */
void pv_element_store (gpointer out, PvDType dtype, double value);

/* A tensor that the caller owns, with a copy of @values, one for each element. @dtype is int32 or int64. */
PvTensor *pv_tensor_new_integers (PvDType dtype, const PvShape *shape, const gint64 *values);

/* A tensor that the caller owns: uniform in [-1, 1) for floats, from 0 to 9 for integers, or to 1 if they
 * @are_flags, and alike on every machine for one @seed. NULL if there is no memory for it. @dtype is one that
 * runs. */
PvTensor *pv_tensor_new_random (PvDType dtype, const PvShape *shape, gboolean are_flags, guint32 seed);

/* Whether @data holds every element. */
gboolean pv_tensor_is_dense (const PvTensor *self);

/* The bytes of all the strings in a tensor of them, without their lengths; PV_UNKNOWN if they are too many.
 */
gint64 pv_tensor_measure_strings (const PvTensor *self);

/* Goes through the strings that a tensor stores. */
typedef struct
{
  const char *bytes; /* of the present string, with no terminator */
  gsize length;
  const char *end;
} PvStringReader;

/* A reader that stands before the first string of @tensor, which it borrows. */
PvStringReader pv_string_reader_start (const PvTensor *tensor);

/* Moves to the next string. FALSE if no more is stored; the last one then repeats. */
gboolean pv_string_reader_next (PvStringReader *self);

/* Appends one string to the @data of a tensor. */
void pv_append_string_element (GString *data, const char *bytes, gsize length);

/* Writes every element to @out, which has room for pv_shape_bytes(). */
void pv_tensor_read (const PvTensor *self, gpointer out);

/* Whether files spell the elements as numbers: the plain integers, float32, float64 and bool. */
gboolean pv_tensor_is_numeric (const PvTensor *self);

/* The element at @index, in row-major order, of a tensor whose type runs. */
double pv_tensor_get_double (const PvTensor *self, gint64 index);

/* The element at @index, in row-major order, of a tensor of integers or bool. */
gint64 pv_tensor_get_int (const PvTensor *self, gint64 index);

typedef struct
{
  double min;
  double max;
  gint64 n_finite;
} PvRange;

/* The least, the greatest and the number of the finite elements of a tensor whose type runs. */
PvRange pv_tensor_get_range (const PvTensor *self);
