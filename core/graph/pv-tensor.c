#include "core/graph/pv-tensor.h"

#include <math.h>
#include <string.h>

#include "core/graph/pv-narrow.h"

typedef union
{
  float f32;
  double f64;
  gint8 i8;
  gint16 i16;
  gint32 i32;
  gint64 i64;
  guint8 u8;
  guint16 u16;
  guint32 u32;
} Element;

PvTensor *
pv_tensor_new (PvDType dtype, const PvShape *shape, GBytes *data)
{
  PvTensor *self = g_atomic_rc_box_new (PvTensor);

  *self = (PvTensor){ .dtype = dtype, .shape = *shape, .data = data };
  return self;
}

static gint64
clamp_to_int64 (double value)
{
  return value >= 0x1p63 ? G_MAXINT64 : (gint64) MAX (value, -0x1p63);
}

#define STORE_IF_NARROW(ID, Type, size, WIDE, class) \
  if (dtype == PV_DTYPE_##ID)                        \
    memcpy (out, &(Type){ PV_NARROW_##class(Type, value, clamp_to_int64 (value)) }, size);

void
pv_element_store (gpointer out, PvDType dtype, double value)
{
  g_return_if_fail (pv_dtype_is_runnable (dtype));

  if (dtype == PV_DTYPE_FLOAT32)
    memcpy (out, &(float){ (float) value }, sizeof (float));
  if (dtype == PV_DTYPE_FLOAT64)
    memcpy (out, &value, sizeof value);
  if (dtype == PV_DTYPE_INT32)
    memcpy (out, &(gint32){ (gint32) CLAMP (clamp_to_int64 (value), G_MININT32, G_MAXINT32) },
            sizeof (gint32));
  if (dtype == PV_DTYPE_INT64)
    memcpy (out, &(gint64){ clamp_to_int64 (value) }, sizeof (gint64));
  PV_NARROW_TYPES (STORE_IF_NARROW)
}

PvTensor *
pv_tensor_new_scalar (PvDType dtype, double value)
{
  Element element;

  pv_element_store (&element, dtype, value);
  return pv_tensor_new (dtype, &PV_SHAPE_SCALAR, g_bytes_new (&element, pv_dtype_get_size (dtype)));
}

PvTensor *
pv_tensor_new_integers (PvDType dtype, const PvShape *shape, const gint64 *values)
{
  GByteArray *data = g_byte_array_new ();

  for (gint64 i = 0; i < pv_shape_count (shape); i++)
    {
      Element element;

      if (dtype == PV_DTYPE_INT32)
        element.i32 = (gint32) values[i];
      else
        element.i64 = values[i];
      g_byte_array_append (data, (guint8 *) &element, (guint) pv_dtype_get_size (dtype));
    }
  return pv_tensor_new (dtype, shape, g_byte_array_free_to_bytes (data));
}

static double
draw_element (GRand *random, PvDType dtype, gboolean are_flags)
{
  if (pv_dtype_is_real (dtype))
    return g_rand_double_range (random, -1, 1);
  return g_rand_int_range (random, 0, are_flags || dtype == PV_DTYPE_BOOL ? 2 : 10);
}

PvTensor *
pv_tensor_new_random (PvDType dtype, const PvShape *shape, gboolean are_flags, guint32 seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  gsize total = (gsize) pv_shape_bytes (shape, dtype);
  gsize size = pv_dtype_get_size (dtype);
  char *data = g_try_malloc (MAX (total, 1));

  if (!data)
    return NULL;
  for (gsize at = 0; at < total; at += size)
    pv_element_store (data + at, dtype, draw_element (random, dtype, are_flags));
  return pv_tensor_new (dtype, shape, g_bytes_new_take (data, total));
}

PvTensor *
pv_tensor_ref (PvTensor *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PvTensor *self = data;

  g_bytes_unref (self->data);
}

void
pv_tensor_unref (PvTensor *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

gboolean
pv_tensor_is_dense (const PvTensor *self)
{
  return (gint64) g_bytes_get_size (self->data) == pv_shape_bytes (&self->shape, self->dtype);
}

void
pv_tensor_read (const PvTensor *self, gpointer out)
{
  gsize total = (gsize) pv_shape_bytes (&self->shape, self->dtype);
  gsize size = pv_dtype_get_size (self->dtype);
  gsize stored;
  const char *data = g_bytes_get_data (self->data, &stored);

  if (total == 0)
    return;
  if (stored == 0)
    {
      memset (out, 0, total);
      return;
    }
  memcpy (out, data, stored);
  for (gsize at = stored; at < total; at += size)
    memcpy ((char *) out + at, data + stored - size, size);
}

gboolean
pv_tensor_is_numeric (const PvTensor *self)
{
  return pv_dtype_is_in (self->dtype, PV_ANY_RUNNABLE & ~PV_HALVES);
}

static Element
get_element (const PvTensor *self, gint64 index)
{
  Element element = { .i64 = 0 };
  gsize size = pv_dtype_get_size (self->dtype);
  gsize stored;
  const char *data = g_bytes_get_data (self->data, &stored);

  if (stored > 0)
    memcpy (&element, data + MIN ((gsize) index * size, stored - size), size);
  return element;
}

gint64
pv_tensor_get_int (const PvTensor *self, gint64 index)
{
  Element element = get_element (self, index);

  switch (self->dtype)
    {
    case PV_DTYPE_INT8:
      return element.i8;
    case PV_DTYPE_INT16:
      return element.i16;
    case PV_DTYPE_INT32:
      return element.i32;
    case PV_DTYPE_INT64:
      return element.i64;
    case PV_DTYPE_UINT8:
      return element.u8;
    case PV_DTYPE_UINT16:
      return element.u16;
    case PV_DTYPE_UINT32:
      return element.u32;
    case PV_DTYPE_BOOL:
      return element.u8 != 0;
    default:
      g_return_val_if_reached (0);
    }
}

double
pv_tensor_get_double (const PvTensor *self, gint64 index)
{
  if (self->dtype == PV_DTYPE_FLOAT32)
    return (double) get_element (self, index).f32;
  if (self->dtype == PV_DTYPE_FLOAT64)
    return get_element (self, index).f64;
  if (self->dtype == PV_DTYPE_FLOAT16)
    return (double) PV_WIDEN_FLOAT16 (get_element (self, index).u16);
  if (self->dtype == PV_DTYPE_BFLOAT16)
    return (double) PV_WIDEN_BFLOAT16 (get_element (self, index).u16);
  return (double) pv_tensor_get_int (self, index);
}

PvRange
pv_tensor_get_range (const PvTensor *self)
{
  PvRange range = { .min = HUGE_VAL, .max = -HUGE_VAL, .n_finite = 0 };

  for (gint64 i = 0, count = pv_shape_count (&self->shape); i < count; i++)
    {
      double value = pv_tensor_get_double (self, i);

      if (!isfinite (value))
        continue;
      range.min = MIN (range.min, value);
      range.max = MAX (range.max, value);
      range.n_finite++;
    }
  return range;
}

PvStringReader
pv_string_reader_start (const PvTensor *tensor)
{
  gsize size;
  const char *data = g_bytes_get_data (tensor->data, &size);

  if (size == 0)
    data = "";
  return (PvStringReader){ .bytes = data, .length = 0, .end = data + size };
}

gboolean
pv_string_reader_next (PvStringReader *self)
{
  const char *next = self->bytes + self->length;
  guint32 length;

  if ((gsize) (self->end - next) < sizeof length)
    return FALSE;
  memcpy (&length, next, sizeof length);
  self->bytes = next + sizeof length;
  self->length = MIN (length, (gsize) (self->end - self->bytes));
  return TRUE;
}

void
pv_append_string_element (GString *data, const char *bytes, gsize length)
{
  g_string_append_len (data, (const char *) &(guint32){ (guint32) length }, sizeof (guint32));
  g_string_append_len (data, bytes, (gssize) length);
}

gint64
pv_tensor_measure_strings (const PvTensor *self)
{
  PvStringReader reader = pv_string_reader_start (self);
  gint64 n_left = pv_shape_count (&self->shape);
  gint64 total = 0;

  g_return_val_if_fail (self->dtype == PV_DTYPE_STRING, PV_UNKNOWN);

  for (; n_left > 0 && pv_string_reader_next (&reader); n_left--)
    total += (gint64) reader.length;
  return pv_dim_add (total, pv_dim_multiply (n_left, (gint64) reader.length));
}
