#include "core/graph/pv-tensor-parse.h"

#include <math.h>
#include <string.h>

#include "core/base/pv-error.h"
#include "core/graph/pv-tensor-text.h"

#define BLANKS " \t\r\n"

/* Up to here a double holds every integer. */
#define MAX_EXACT_INTEGER 0x1p53

typedef struct
{
  const char *at;
  PvDType dtype;
  PvShape shape;
  GByteArray *data;
} Parser;

static gboolean
parse_integer (const char *word, double real, gint64 *value)
{
  if (g_ascii_string_to_signed (word, 10, G_MININT64, G_MAXINT64, value, NULL))
    return TRUE;
  if (real != trunc (real) || fabs (real) > MAX_EXACT_INTEGER)
    return FALSE;
  *value = (gint64) real;
  return TRUE;
}

static gboolean
fits (gint64 value, PvDType dtype)
{
  guint bits = 8 * (guint) pv_dtype_get_size (dtype);

  if (dtype == PV_DTYPE_BOOL)
    return value == 0 || value == 1;
  if (dtype == PV_DTYPE_UINT8 || dtype == PV_DTYPE_UINT16 || dtype == PV_DTYPE_UINT32)
    return value >= 0 && value >> bits == 0;
  return value >> (bits - 1) == (value < 0 ? -1 : 0);
}

gboolean
pv_element_parse (const char *word, PvDType dtype, GByteArray *data, GError **error)
{
  gboolean is_true = g_ascii_strcasecmp (word, "true") == 0;
  gboolean is_bool = is_true || g_ascii_strcasecmp (word, "false") == 0;
  gboolean does_fit = TRUE;
  union
  {
    double f64;
    gint64 i64;
  } element;
  char *end;
  double real = g_ascii_strtod (word, &end);

  if (!is_bool && (end == word || *end))
    return pv_fail (error, PV_ERROR_USAGE, _ ("'%s' is not a number"), word);
  if (is_bool)
    real = is_true;

  if (dtype == PV_DTYPE_FLOAT64)
    element.f64 = real;
  else if (pv_dtype_is_real (dtype))
    {
      g_autoptr (PvTensor) rounded = pv_tensor_new_scalar (dtype, real);

      pv_tensor_read (rounded, &element);
      does_fit = !isinf (pv_tensor_get_double (rounded, 0)) || isinf (real);
    }
  else
    does_fit = parse_integer (word, real, &element.i64) && fits (element.i64, dtype);

  if (!does_fit)
    return pv_fail (error, PV_ERROR_USAGE, _ ("%s does not fit in %s"), word, pv_dtype_get_name (dtype));

  g_byte_array_append (data, (const guint8 *) &element, (guint) pv_dtype_get_size (dtype));
  return TRUE;
}

static gboolean
parse_leaf (Parser *self, int axis, GError **error)
{
  g_autofree char *word = g_strndup (self->at, MAX (strcspn (self->at, BLANKS ",[]"), 1));

  if (self->shape.rank == PV_UNKNOWN)
    self->shape.rank = axis;
  if (self->shape.rank != axis)
    return pv_fail (error, PV_ERROR_USAGE, _ ("'%s' is not as deep in brackets as the numbers before it"),
                    word);
  self->at += strlen (word);
  return pv_element_parse (word, self->dtype, self->data, error);
}

static void
skip_blanks (Parser *self)
{
  self->at += strspn (self->at, BLANKS);
}

static gboolean
parse_nested (Parser *self, int axis, GError **error)
{
  gint64 size = 0;

  if (*self->at != '[')
    return parse_leaf (self, axis, error);
  if (axis == PV_MAX_RANK || axis == self->shape.rank)
    return pv_fail (error, PV_ERROR_USAGE, _ ("the brackets are nested too deep"));

  self->at++;
  skip_blanks (self);
  for (; *self->at != ']'; size++)
    {
      if (*self->at == '\0')
        return pv_fail (error, PV_ERROR_USAGE, _ ("a ']' is missing"));
      if (!parse_nested (self, axis + 1, error))
        return FALSE;
      skip_blanks (self);
      if (*self->at == ',')
        self->at++;
      skip_blanks (self);
    }
  self->at++;

  if (self->shape.rank == PV_UNKNOWN)
    self->shape.rank = axis + 1;
  if (!pv_dim_merge (&self->shape.dim[axis], size))
    return pv_fail (error, PV_ERROR_USAGE, _ ("one row has %lld items, and another %lld"),
                    (long long) self->shape.dim[axis], (long long) size);
  return TRUE;
}

static gboolean
parse_brackets (Parser *self, GError **error)
{
  for (int i = 0; i < PV_MAX_RANK; i++)
    self->shape.dim[i] = PV_UNKNOWN;
  if (!parse_nested (self, 0, error))
    return FALSE;
  if (*self->at != '\0')
    return pv_fail (error, PV_ERROR_USAGE, _ ("there is more text after the last ']'"));
  return TRUE;
}

/* Between tabs or semicolons a comma is a decimal one, unless it might as well mark thousands. */
static gboolean
parse_cell (Parser *self, char *cell, GError **error)
{
  if (g_regex_match_simple ("^[-+]?[1-9]\\d{0,2},\\d{3}$", cell, 0, 0))
    return pv_fail (error, PV_ERROR_USAGE,
                    _ ("the comma in '%s' could mark decimals or thousands; write a point, or no comma"),
                    cell);
  if (*cell == '\0')
    return pv_fail (error, PV_ERROR_USAGE, _ ("a cell is empty"));
  if (!strchr (cell, '.') && strchr (cell, ',') == strrchr (cell, ','))
    g_strdelimit (cell, ",", '.');
  return pv_element_parse (cell, self->dtype, self->data, error);
}

static gboolean
parse_row (Parser *self, const char *row, const char *separator, GError **error)
{
  g_auto (GStrv) cells = g_regex_split_simple (separator, row, 0, 0);
  guint n_cells = g_strv_length (cells);

  /* A row may end in a separator. */
  if (n_cells > 1 && cells[n_cells - 1][0] == '\0')
    n_cells--;
  for (guint i = 0; i < n_cells; i++)
    if (!parse_cell (self, cells[i], error))
      return FALSE;

  self->shape.dim[0]++;
  if (!pv_dim_merge (&self->shape.dim[1], n_cells))
    return pv_fail (error, PV_ERROR_USAGE, _ ("it has %u cells, but the first row has %lld"), n_cells,
                    (long long) self->shape.dim[1]);
  return TRUE;
}

static gboolean
parse_table (Parser *self, GError **error)
{
  g_auto (GStrv) rows = g_regex_split_simple ("\\r\\n|\\r|\\n", self->at, 0, 0);
  const char *separator = strpbrk (self->at, "\t;") ? " *[\\t;] *" : " *, *| +";

  self->shape = (PvShape){ .rank = 2, .dim = { 0, PV_UNKNOWN } };
  for (guint i = 0; rows[i]; i++)
    {
      char *row = g_strchomp (rows[i]);
      gboolean has_cells = row[strspn (row, BLANKS ",;")] != '\0';

      if (has_cells && !parse_row (self, row + strspn (row, " "), separator, error))
        {
          if (rows[1])
            g_prefix_error (error, _ ("row %u: "), i + 1);
          return FALSE;
        }
    }
  if (self->data->len == 0)
    return pv_fail (error, PV_ERROR_USAGE, _ ("there are no numbers"));

  /* One row is a vector, and one cell a scalar. */
  if (self->shape.dim[0] == 1)
    {
      gint64 n_cells = self->shape.dim[1];

      self->shape = (PvShape){ .rank = n_cells > 1 ? 1 : 0, .dim = { n_cells } };
    }
  return TRUE;
}

static gboolean
parse (Parser *self, GError **error)
{
  if (*self->at == '[')
    return parse_brackets (self, error);
  return parse_table (self, error);
}

PvTensor *
pv_tensor_parse (const char *text, PvDType dtype, GError **error)
{
  g_autoptr (GString) plain = g_string_new (text);
  g_autoptr (GByteArray) data = g_byte_array_new ();
  Parser self = { .dtype = dtype, .shape = PV_SHAPE_UNKNOWN, .data = data };

  g_string_replace (plain, "\xe2\x88\x92", "-", 0); /* the typographic minus */
  g_string_replace (plain, "\"", "", 0);
  g_strchomp (plain->str);
  self.at = plain->str + strspn (plain->str, " \r\n");
  if (!parse (&self, error))
    return NULL;
  return pv_tensor_new (dtype, &self.shape, g_byte_array_free_to_bytes (g_steal_pointer (&data)));
}

PvTensor *
pv_tensor_convert (const PvTensor *self, PvDType dtype, GError **error)
{
  g_autoptr (GByteArray) data = g_byte_array_new ();
  g_autoptr (GString) word = g_string_new (NULL);

  if (!pv_tensor_is_numeric (self) || !pv_tensor_is_numeric (&(PvTensor){ .dtype = dtype }))
    {
      g_set_error (error, PV_ERROR, PV_ERROR_USAGE, _ ("%s values cannot be turned into %s"),
                   pv_dtype_get_name (self->dtype), pv_dtype_get_name (dtype));
      return NULL;
    }
  for (gsize i = 0; i < g_bytes_get_size (self->data) / pv_dtype_get_size (self->dtype); i++)
    {
      pv_tensor_append_element (self, (gint64) i, g_string_truncate (word, 0));
      if (!pv_element_parse (word->str, dtype, data, error))
        return NULL;
    }
  return pv_tensor_new (dtype, &self->shape, g_byte_array_free_to_bytes (g_steal_pointer (&data)));
}

gboolean
pv_shape_parse (const char *text, PvShape *out, GError **error)
{
  g_auto (GStrv) words = g_regex_split_simple ("[][(),xX×\\s]+", text, 0, 0);

  if (strstr (text, "...") || text[strspn (text, BLANKS)] == '\0')
    {
      *out = PV_SHAPE_UNKNOWN;
      return TRUE;
    }

  *out = PV_SHAPE_SCALAR;
  for (guint i = 0; words[i]; i++)
    {
      gint64 size = PV_UNKNOWN;

      if (words[i][0] == '\0')
        continue;
      if (out->rank == PV_MAX_RANK)
        return pv_fail (error, PV_ERROR_USAGE, _ ("a shape has at most %d dimensions"), PV_MAX_RANK);
      if (!g_str_equal (words[i], "?") && !g_str_equal (words[i], "None")
          && !g_ascii_string_to_signed (words[i], 10, PV_UNKNOWN, G_MAXINT64, &size, NULL))
        return pv_fail (error, PV_ERROR_USAGE, _ ("'%s' is not a size; write a shape as [?, 28, 28]"),
                        words[i]);
      out->dim[out->rank++] = size;
    }
  return TRUE;
}
