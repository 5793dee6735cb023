#include "core/frameworks/tensorflow/files/pv-slice.h"

#include <string.h>

/* In place of a length: all of that dimension. */
#define FULL_EXTENT (-1)
#define ORDERED_MINUS_ONE '\x7f'

enum
{
  SLICE_EXTENT = 1,
  EXTENT_START = 1,
  EXTENT_LENGTH = 2,
};

static gboolean
add_axis (PvSlice *self, gint64 start, gint64 length, const PvShape *whole)
{
  int axis = self->shape.rank;

  if (axis >= whole->rank)
    return FALSE;
  if (length == FULL_EXTENT)
    length = whole->dim[axis];
  if (start < 0 || length < 0 || start > whole->dim[axis] - length)
    return FALSE;

  self->start[axis] = start;
  self->shape.dim[axis] = length;
  self->shape.rank++;
  return TRUE;
}

static gint64
get_start (PvWire extent)
{
  return (gint64) pv_wire_get_value (extent, EXTENT_START);
}

static gint64
get_length (PvWire extent)
{
  PvWireField length;

  return pv_wire_find (extent, EXTENT_LENGTH, &length) ? (gint64) length.value : FULL_EXTENT;
}

gboolean
pv_slice_read (PvWire proto, const PvShape *whole, PvSlice *out)
{
  *out = (PvSlice){ 0 };
  PV_FOR_EACH_FIELD (extent, proto, SLICE_EXTENT)
    if (extent.type != PV_WIRE_BYTES
        || !add_axis (out, get_start (extent.payload), get_length (extent.payload), whole))
      return FALSE;
  return out->shape.rank == whole->rank;
}

static gboolean
parse_size (const char *text, gint64 *size)
{
  return g_ascii_string_to_signed (text, 10, 0, G_MAXINT64, size, NULL);
}

static gboolean
parse_axis (PvSlice *self, const char *text, const PvShape *whole)
{
  g_auto (GStrv) halves = g_strsplit (text, ",", 2);
  gint64 start, length;

  if (g_str_equal (text, "-"))
    return add_axis (self, 0, FULL_EXTENT, whole);
  return g_strv_length (halves) == 2 && parse_size (halves[0], &start) && parse_size (halves[1], &length)
         && add_axis (self, start, length, whole);
}

gboolean
pv_slice_parse (const char *text, const PvShape *whole, PvSlice *out)
{
  g_auto (GStrv) words = g_strsplit (text, " ", -1);
  g_auto (GStrv) extents = NULL;
  gint64 size;

  *out = (PvSlice){ 0 };
  if ((int) g_strv_length (words) != whole->rank + 1)
    return FALSE;
  for (int axis = 0; axis < whole->rank; axis++)
    if (!parse_size (words[axis], &size) || size != whole->dim[axis])
      return FALSE;

  extents = g_strsplit (words[whole->rank], ":", -1);
  for (guint i = 0; extents[i]; i++)
    if (!parse_axis (out, extents[i], whole))
      return FALSE;
  return out->shape.rank == whole->rank;
}

/* As TensorFlow's OrderedCode has it: big-endian, with a leading 1 bit for each byte and then a 0. Eight
 * bytes hold more than any file does. */
static void
append_ordered (GString *key, gint64 number)
{
  guint n_bytes = 1;
  guint64 code;

  if (number == FULL_EXTENT)
    {
      g_string_append_c (key, ORDERED_MINUS_ONE);
      return;
    }
  while (n_bytes < sizeof code && number >> (7 * n_bytes - 1) != 0)
    n_bytes++;
  code = (guint64) number | ((G_GUINT64_CONSTANT (1) << n_bytes) - 1) << (7 * n_bytes);
  while (n_bytes-- > 0)
    g_string_append_c (key, (char) (code >> (8 * n_bytes)));
}

GBytes *
pv_slice_dup_key (const char *tensor, PvWire proto)
{
  static const char end_of_name[] = { 0, 1 };
  GString *key = g_string_new (NULL);
  char rank = 0;

  PV_FOR_EACH_FIELD (extent, proto, SLICE_EXTENT)
    rank++;
  g_string_append_c (key, '\0');
  g_string_append (key, tensor);
  g_string_append_len (key, end_of_name, sizeof end_of_name);

  /* The rank follows the number of its bytes, and zero has none. */
  if (rank > 0)
    g_string_append_c (key, 1);
  g_string_append_c (key, rank);
  PV_FOR_EACH_FIELD (extent, proto, SLICE_EXTENT)
    {
      append_ordered (key, get_start (extent.payload));
      append_ordered (key, get_length (extent.payload));
    }
  return g_string_free_to_bytes (key);
}

PvSlice
pv_slice_intersect (const PvSlice *a, const PvSlice *b)
{
  PvSlice shared = { .shape.rank = a->shape.rank };

  for (int axis = 0; axis < a->shape.rank; axis++)
    {
      gint64 end = MIN (a->start[axis] + a->shape.dim[axis], b->start[axis] + b->shape.dim[axis]);

      shared.start[axis] = MAX (a->start[axis], b->start[axis]);
      shared.shape.dim[axis] = MAX (end - shared.start[axis], 0);
    }
  return shared;
}

/* Which element of the slice lies at @point of the whole tensor. */
static gsize
locate (const PvSlice *self, const gint64 *point)
{
  gint64 index = 0;

  for (int axis = 0; axis < self->shape.rank; axis++)
    index = index * self->shape.dim[axis] + point[axis] - self->start[axis];
  return (gsize) index;
}

/* Moves @point to the start of the slice's next row. FALSE after the last. */
static gboolean
next_row (const PvSlice *self, gint64 *point)
{
  for (int axis = self->shape.rank - 2; axis >= 0; axis--)
    {
      if (++point[axis] < self->start[axis] + self->shape.dim[axis])
        return TRUE;
      point[axis] = self->start[axis];
    }
  return FALSE;
}

void
pv_slice_copy (const PvSlice *from, const guint8 *from_data, const PvSlice *to, guint8 *to_data,
               gsize element_size, guint8 *is_filled)
{
  PvSlice shared = pv_slice_intersect (from, to);
  gsize row = shared.shape.rank > 0 ? (gsize) shared.shape.dim[shared.shape.rank - 1] : 1;
  gint64 point[PV_MAX_RANK];

  memcpy (point, shared.start, sizeof point);
  for (gboolean has_row = pv_shape_count (&shared.shape) > 0; has_row; has_row = next_row (&shared, point))
    {
      gsize source = locate (from, point), target = locate (to, point);

      memcpy (to_data + target * element_size, from_data + source * element_size, row * element_size);
      memset (is_filled + target, TRUE, row);
    }
}
