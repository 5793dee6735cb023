#include "core/formats/pv-npy.h"

#include <string.h>

#include "core/base/pv-error.h"
#include "core/base/pv-file.h"

#define MAGIC "\x93NUMPY"
#define MAGIC_SIZE (sizeof MAGIC - 1)
#define HEADER_ALIGNMENT 64

/* After the magic come a major and a minor version, and then the length of the header: 16 bits in version 1,
 * and 32 in later ones. */
#define LENGTH_OFFSET (MAGIC_SIZE + 2)
#define VERSION_1 "\1\0"

G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

static const struct
{
  const char *code;
  PvDType dtype;
} codes[] = {
  { "f4", PV_DTYPE_FLOAT32 }, { "f8", PV_DTYPE_FLOAT64 }, { "i4", PV_DTYPE_INT32 },
  { "i8", PV_DTYPE_INT64 },   { "b1", PV_DTYPE_BOOL },
};

typedef struct
{
  PvDType dtype;
  PvShape shape;
  gboolean big_endian;
  gboolean fortran_order;
  gsize size;
} Header;

/* The header is a Python dict. Gives the first group of @pattern, matched after the key. */
static char *
find_entry (const char *header, const char *key, const char *pattern)
{
  g_autofree char *full = g_strdup_printf ("['\"]%s['\"]\\s*:\\s*%s", key, pattern);
  g_autoptr (GRegex) regex = g_regex_new (full, G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  return g_regex_match (regex, header, 0, &match) ? g_match_info_fetch (match, 1) : NULL;
}

static gboolean
parse_shape (const char *text, PvShape *shape, GError **error)
{
  g_auto (GStrv) words = g_strsplit_set (text, ", L", -1);

  *shape = PV_SHAPE_SCALAR;
  for (guint i = 0; words[i]; i++)
    {
      if (words[i][0] == '\0')
        continue;
      if (shape->rank == PV_MAX_RANK)
        return pv_fail (error, PV_ERROR_FILE, _ ("the array has more than %d dimensions"), PV_MAX_RANK);
      if (!g_ascii_string_to_signed (words[i], 10, 0, G_MAXINT64, &shape->dim[shape->rank], error))
        return FALSE;
      shape->rank++;
    }
  return TRUE;
}

static gboolean
parse_dict (const char *dict, Header *header, GError **error)
{
  g_autofree char *descr = find_entry (dict, "descr", "['\"]([<>|=]\\w+)['\"]");
  g_autofree char *order = find_entry (dict, "fortran_order", "(True|False)");
  g_autofree char *shape = find_entry (dict, "shape", "\\(([0-9, L]*)\\)");

  if (!descr || !order || !shape)
    return pv_fail (error, PV_ERROR_FILE, _ ("its header does not describe a plain array"));

  header->big_endian = descr[0] == '>';
  header->fortran_order = order[0] == 'T';
  for (guint i = 0; i < G_N_ELEMENTS (codes); i++)
    if (g_str_equal (descr + 1, codes[i].code))
      header->dtype = codes[i].dtype;
  if (header->dtype == PV_DTYPE_UNKNOWN)
    return pv_fail (error, PV_ERROR_FILE,
                    _ ("its elements are '%s'; save it as float32, float64, int32, int64 or bool"), descr);
  return parse_shape (shape, &header->shape, error);
}

static gboolean
parse_header (const guint8 *data, gsize size, Header *header, GError **error)
{
  g_autofree char *dict = NULL;
  guint32 length = 0;
  gsize length_size;
  gsize start;

  if (size < LENGTH_OFFSET + sizeof length || memcmp (data, MAGIC, MAGIC_SIZE) != 0)
    return pv_fail (error, PV_ERROR_FILE, _ ("it is not a .npy file, such as numpy.save writes"));

  length_size = data[MAGIC_SIZE] == 1 ? sizeof (guint16) : sizeof (guint32);
  start = LENGTH_OFFSET + length_size;
  memcpy (&length, data + LENGTH_OFFSET, length_size);
  if (length > size - start)
    return pv_fail (error, PV_ERROR_FILE, _ ("it is cut short within its header"));

  header->size = start + length;
  dict = g_strndup ((const char *) data + start, length);
  if (!parse_dict (dict, header, error))
    return FALSE;
  if (pv_shape_bytes (&header->shape, header->dtype) != (gint64) (size - header->size))
    return pv_fail (error, PV_ERROR_FILE,
                    _ ("byte %zu: a %s array of shape %s cannot have %zu bytes of data"), header->size,
                    pv_dtype_get_name (header->dtype), PV_SHAPE_TEXT (&header->shape), size - header->size);
  return TRUE;
}

static gsize
to_fortran_index (const PvShape *shape, gsize index)
{
  gsize result = 0;

  for (int axis = shape->rank; axis-- > 0;)
    {
      result = result * (gsize) shape->dim[axis] + index % (gsize) shape->dim[axis];
      index /= (gsize) shape->dim[axis];
    }
  return result;
}

static GBytes *
rearrange (const guint8 *data, gsize n_bytes, const Header *header)
{
  gsize size = pv_dtype_get_size (header->dtype);
  guint8 *out = g_malloc (n_bytes);

  for (gsize i = 0; i * size < n_bytes; i++)
    {
      const guint8 *element =
          data + size * (header->fortran_order ? to_fortran_index (&header->shape, i) : i);

      for (gsize byte = 0; byte < size; byte++)
        out[i * size + byte] = element[header->big_endian ? size - 1 - byte : byte];
    }
  return g_bytes_new_take (out, n_bytes);
}

PvTensor *
pv_npy_parse (GBytes *content, GError **error)
{
  Header header = { 0 };
  gsize size;
  const guint8 *data = g_bytes_get_data (content, &size);
  GBytes *elements;

  if (!parse_header (data, size, &header, error))
    return NULL;

  size -= header.size;
  if (header.big_endian || header.fortran_order)
    elements = rearrange (data + header.size, size, &header);
  else
    elements = g_bytes_new_from_bytes (content, header.size, size);
  return pv_tensor_new (header.dtype, &header.shape, elements);
}

PvTensor *
pv_npy_read (const char *path, GError **error)
{
  g_autoptr (GBytes) content = pv_file_read (path, error);
  PvTensor *tensor;

  if (!content)
    return NULL;

  tensor = pv_npy_parse (content, error);
  if (!tensor)
    pv_file_blame (path, error);
  return tensor;
}

static GString *
format_header (const PvTensor *tensor)
{
  GString *header = g_string_new_len (MAGIC VERSION_1, LENGTH_OFFSET);
  guint16 length = 0;

  /* The length is filled in at the end. */
  g_string_append_len (header, (const char *) &length, sizeof length);
  for (guint i = 0; i < G_N_ELEMENTS (codes); i++)
    if (codes[i].dtype == tensor->dtype)
      g_string_append_printf (header, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                              tensor->dtype == PV_DTYPE_BOOL ? '|' : '<', codes[i].code);
  for (int i = 0; i < tensor->shape.rank; i++)
    g_string_append_printf (header, "%" G_GINT64_FORMAT ", ", tensor->shape.dim[i]);
  g_string_append (header, "), }");
  while ((header->len + 1) % HEADER_ALIGNMENT)
    g_string_append_c (header, ' ');
  g_string_append_c (header, '\n');

  length = (guint16) (header->len - LENGTH_OFFSET - sizeof length);
  memcpy (header->str + LENGTH_OFFSET, &length, sizeof length);
  return header;
}

gboolean
pv_npy_write (const char *path, const PvTensor *tensor, GError **error)
{
  g_autoptr (GBytes) content = NULL;
  GString *out;
  gsize start;

  g_return_val_if_fail (pv_dtype_is_runnable (tensor->dtype), FALSE);

  out = format_header (tensor);
  start = out->len;
  g_string_set_size (out, start + (gsize) pv_shape_bytes (&tensor->shape, tensor->dtype));
  pv_tensor_read (tensor, out->str + start);
  content = g_string_free_to_bytes (out);
  return pv_file_write (path, content, error);
}
