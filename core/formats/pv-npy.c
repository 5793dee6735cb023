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
  { "f4", PV_DTYPE_FLOAT32 },
  { "f8", PV_DTYPE_FLOAT64 },
  { "i4", PV_DTYPE_INT32 },
  { "i8", PV_DTYPE_INT64 },
  { "b1", PV_DTYPE_BOOL },
  { "f2", PV_DTYPE_FLOAT16 },
  { "i1", PV_DTYPE_INT8 },
  { "i2", PV_DTYPE_INT16 },
  { "u1", PV_DTYPE_UINT8 },
  { "u2", PV_DTYPE_UINT16 },
  { "u4", PV_DTYPE_UINT32 },
  { "u8", PV_DTYPE_UINT64 },
  { "c8", PV_DTYPE_COMPLEX64 },

  /* NumPy has no such type. This is how it saves that of TensorFlow, and what ml_dtypes can view. */
  { "V2", PV_DTYPE_BFLOAT16 },
};

typedef struct
{
  PvDType dtype;
  PvShape shape;
  gsize element_size;
  gsize word_size; /* of what has a byte order. It is 1 in a string of bytes, and 4 in one of UTF-32. */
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
parse_type (const char *code, Header *header)
{
  guint64 length;

  if ((code[0] == 'S' || code[0] == 'U')
      && g_ascii_string_to_unsigned (code + 1, 10, 1, G_MAXINT32, &length, NULL))
    {
      header->dtype = PV_DTYPE_STRING;
      header->word_size = code[0] == 'U' ? sizeof (gunichar) : 1;
      header->element_size = length * header->word_size;
      return TRUE;
    }

  for (guint i = 0; i < G_N_ELEMENTS (codes); i++)
    if (g_str_equal (code, codes[i].code))
      header->dtype = codes[i].dtype;
  header->element_size = pv_dtype_get_size (header->dtype);
  header->word_size = header->dtype == PV_DTYPE_COMPLEX64 ? sizeof (float) : header->element_size;
  return header->dtype != PV_DTYPE_UNKNOWN;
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
  if (g_str_equal (descr + 1, "O"))
    return pv_fail (error, PV_ERROR_FILE,
                    _ ("its elements are Python objects; for strings, save array.astype(str)"));
  if (!parse_type (descr + 1, header))
    return pv_fail (error, PV_ERROR_FILE,
                    _ ("its elements are '%s'; save it as floats, integers, bools or strings"), descr);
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
  if (pv_dim_multiply (pv_shape_count (&header->shape), (gint64) header->element_size)
      != (gint64) (size - header->size))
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
  gsize size = header->element_size;
  guint8 *out = g_malloc (n_bytes);

  for (gsize i = 0; i * size < n_bytes; i++)
    {
      const guint8 *element =
          data + size * (header->fortran_order ? to_fortran_index (&header->shape, i) : i);

      for (gsize byte = 0; byte < size; byte++)
        out[i * size + byte] = element[header->big_endian ? byte ^ (header->word_size - 1) : byte];
    }
  return g_bytes_new_take (out, n_bytes);
}

/* Each is padded with zeros. */
static gboolean
append_string (GString *data, const char *padded, const Header *header, GError **error)
{
  gsize n_words = header->element_size / header->word_size;
  g_autoptr (GString) text = g_string_new (NULL);

  for (gsize i = 0; i < n_words; i++)
    {
      gunichar word = 0;

      memcpy (&word, padded + i * header->word_size, header->word_size);
      if (header->word_size == 1)
        g_string_append_c (text, (char) word);
      else if (g_unichar_validate (word))
        g_string_append_unichar (text, word);
      else
        return pv_fail (error, PV_ERROR_FILE, _ ("a string holds U+%X, which is no character"), word);
    }
  while (text->len > 0 && text->str[text->len - 1] == '\0')
    g_string_truncate (text, text->len - 1);
  pv_append_string_element (data, text->str, text->len);
  return TRUE;
}

static PvTensor *
read_strings (GBytes *elements, const Header *header, GError **error)
{
  g_autoptr (GString) data = g_string_new (NULL);
  gsize size;
  const char *padded = g_bytes_get_data (elements, &size);

  for (gsize offset = 0; offset < size; offset += header->element_size)
    if (!append_string (data, padded + offset, header, error))
      return NULL;
  return pv_tensor_new (PV_DTYPE_STRING, &header->shape, g_string_free_to_bytes (g_steal_pointer (&data)));
}

PvTensor *
pv_npy_parse (GBytes *content, GError **error)
{
  Header header = { 0 };
  gsize size;
  const guint8 *data = g_bytes_get_data (content, &size);
  g_autoptr (GBytes) elements = NULL;

  if (!parse_header (data, size, &header, error))
    return NULL;

  size -= header.size;
  if (header.big_endian || header.fortran_order)
    elements = rearrange (data + header.size, size, &header);
  else
    elements = g_bytes_new_from_bytes (content, header.size, size);
  if (header.dtype == PV_DTYPE_STRING)
    return read_strings (elements, &header, error);
  return pv_tensor_new (header.dtype, &header.shape, g_steal_pointer (&elements));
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
format_header (const PvTensor *tensor, const char *type)
{
  GString *header = g_string_new_len (MAGIC VERSION_1, LENGTH_OFFSET);
  guint16 length = 0;

  /* The length is filled in at the end. */
  g_string_append_len (header, (const char *) &length, sizeof length);
  g_string_append_printf (header, "{'descr': '%s', 'fortran_order': False, 'shape': (", type);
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

/* As bytes, which is what TensorFlow hands to NumPy. */
static GString *
format_strings (const PvTensor *tensor)
{
  PvStringReader reader = pv_string_reader_start (tensor);
  g_autofree char *type = NULL;
  gsize width = 1;
  GString *out;

  while (pv_string_reader_next (&reader))
    width = MAX (width, reader.length);
  type = g_strdup_printf ("|S%zu", width);
  out = format_header (tensor, type);

  reader = pv_string_reader_start (tensor);
  for (gint64 i = 0; i < pv_shape_count (&tensor->shape); i++)
    {
      pv_string_reader_next (&reader);
      g_string_append_len (out, reader.bytes, (gssize) reader.length);
      for (gsize byte = reader.length; byte < width; byte++)
        g_string_append_c (out, '\0');
    }
  return out;
}

static GString *
format_numbers (const PvTensor *tensor)
{
  g_autofree char *type = NULL;
  GString *out;
  gsize start;

  for (guint i = 0; i < G_N_ELEMENTS (codes) && !type; i++)
    if (codes[i].dtype == tensor->dtype)
      type = g_strconcat (pv_dtype_get_size (tensor->dtype) == 1 ? "|" : "<", codes[i].code, NULL);
  out = format_header (tensor, type);
  start = out->len;
  g_string_set_size (out, start + (gsize) pv_shape_bytes (&tensor->shape, tensor->dtype));
  pv_tensor_read (tensor, out->str + start);
  return out;
}

gboolean
pv_npy_write (const char *path, const PvTensor *tensor, GError **error)
{
  g_autoptr (GBytes) content = NULL;

  g_return_val_if_fail (pv_dtype_is_in (tensor->dtype, PV_ANY_MOVABLE), FALSE);

  content = g_string_free_to_bytes (tensor->dtype == PV_DTYPE_STRING ? format_strings (tensor)
                                                                     : format_numbers (tensor));
  return pv_file_write (path, content, error);
}
