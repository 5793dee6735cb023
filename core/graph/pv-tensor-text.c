#include "core/graph/pv-tensor-text.h"

#include <float.h>
#include <math.h>

#define MAX_SHOWN_IN_FULL 64
#define MAX_STRING_SHOWN 80 /* in bytes */

/* How many items a summary of a larger tensor shows at each end of an axis. */
#define SHOWN_AT_ENDS_OF_MATRIX 3
#define SHOWN_AT_ENDS_OF_HIGHER_RANK 1

void
pv_append_real (GString *out, double value, PvDType dtype)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE] = "nan";

  for (int digits = FLT_DIG; digits <= DBL_DECIMAL_DIG && !isnan (value); digits++)
    {
      char format[8];
      double read_back;

      g_snprintf (format, sizeof format, "%%.%dg", digits);
      read_back = g_ascii_strtod (g_ascii_formatd (text, sizeof text, format, value), NULL);
      if (pv_dtype_widen (dtype) == PV_DTYPE_FLOAT32 ? (float) read_back == (float) value
                                                     : read_back == value)
        break;
    }
  g_string_append (out, text);
}

static void
append_string (const PvTensor *self, gint64 index, GString *out)
{
  PvStringReader reader = pv_string_reader_start (self);
  g_autofree char *text = NULL;

  for (gint64 i = 0; i <= index && pv_string_reader_next (&reader); i++)
    continue;
  text = g_utf8_make_valid (reader.length > 0 ? reader.bytes : "",
                            (gssize) MIN (reader.length, MAX_STRING_SHOWN));
  g_string_append_printf (out, reader.length > MAX_STRING_SHOWN ? "\"%s...\"" : "\"%s\"", text);
}

void
pv_tensor_append_element (const PvTensor *self, gint64 index, GString *out)
{
  if (self->dtype == PV_DTYPE_STRING)
    append_string (self, index, out);
  else if (pv_dtype_is_real (self->dtype))
    pv_append_real (out, pv_tensor_get_double (self, index), self->dtype);
  else if (self->dtype == PV_DTYPE_BOOL)
    g_string_append (out, pv_tensor_get_int (self, index) ? "true" : "false");
  else
    g_string_append_printf (out, "%" G_GINT64_FORMAT, pv_tensor_get_int (self, index));
}

static void
append_axis (const PvTensor *self, int axis, gint64 index, gint64 n_at_ends, GString *out)
{
  if (axis == self->shape.rank)
    {
      pv_tensor_append_element (self, index, out);
      return;
    }

  g_string_append_c (out, '[');
  for (gint64 i = 0, size = self->shape.dim[axis]; i < size; i++)
    {
      if (i == n_at_ends && size > 2 * n_at_ends)
        {
          g_string_append (out, ", ...");
          i = size - n_at_ends;
        }
      g_string_append (out, i ? ", " : "");
      append_axis (self, axis + 1, index * size + i, n_at_ends, out);
    }
  g_string_append_c (out, ']');
}

static gint64
count_shown_at_ends (const PvShape *shape)
{
  gint64 count = pv_shape_count (shape);

  if (count <= MAX_SHOWN_IN_FULL)
    return count;
  return shape->rank <= 2 ? SHOWN_AT_ENDS_OF_MATRIX : SHOWN_AT_ENDS_OF_HIGHER_RANK;
}

char *
pv_tensor_to_summary (const PvTensor *self)
{
  gint64 count = pv_shape_count (&self->shape);
  GString *out;

  if (count == 0)
    return g_strdup ("[]");
  if (!pv_tensor_is_numeric (self) && !pv_dtype_is_real (self->dtype) && self->dtype != PV_DTYPE_STRING)
    return g_strdup ("...");

  out = g_string_new (NULL);
  append_axis (self, 0, 0, count_shown_at_ends (&self->shape), out);
  return g_string_free (out, FALSE);
}

char *
pv_tensor_to_string (const PvTensor *self, gint64 most)
{
  gint64 count = pv_shape_count (&self->shape);
  GString *out;

  if (count == 0 || count > most || !pv_tensor_is_numeric (self))
    return NULL;

  out = g_string_new (NULL);
  append_axis (self, 0, 0, count, out);
  return g_string_free (out, FALSE);
}

char *
pv_tensor_to_grid (const PvTensor *self, int n_rows, int n_columns)
{
  gint64 width = self->shape.rank > 0 ? self->shape.dim[self->shape.rank - 1] : 1;
  gint64 height = width > 0 ? pv_shape_count (&self->shape) / width : 0;
  GString *out = g_string_new (NULL);

  for (gint64 row = 0; row < MIN (height, n_rows); row++)
    {
      for (gint64 column = 0; column < MIN (width, n_columns); column++)
        {
          char cell[G_ASCII_DTOSTR_BUF_SIZE];

          g_ascii_formatd (cell, sizeof cell, pv_dtype_is_real (self->dtype) ? "%.4g" : "%.19g",
                           pv_tensor_get_double (self, row * width + column));
          if (column > 0)
            g_string_append_c (out, ' ');
          else if (row > 0)
            g_string_append_c (out, '\n');
          g_string_append_printf (out, "%8s", cell);
        }
      if (width > n_columns)
        g_string_append (out, " …");
    }
  if (height > n_rows)
    g_string_append (out, "\n       …");
  return g_string_free (out, FALSE);
}
