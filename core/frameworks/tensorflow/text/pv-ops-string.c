/* Ops that work on each string by itself. */
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"
#include "core/frameworks/tensorflow/text/pv-fingerprint.h"
#include "core/frameworks/tensorflow/text/pv-pattern.h"
#include "core/frameworks/tensorflow/text/pv-spaces.h"

/* The most digits or padding that a number can be given. */
#define MAX_WIDTH 500

/* A new string for the element at @index of the output. */
typedef GString *(*Maker) (const PvHostCall *call, gint64 index, gconstpointer data, GError **error);

static gboolean
give_strings (const PvHostCall *call, const PvShape *shape, Maker make, gconstpointer data, GError **error)
{
  gint64 *numbers = pv_host_call_give (call, 0, shape, error);

  for (gint64 i = 0; numbers && i < pv_shape_count (shape); i++)
    {
      g_autoptr (GError) failure = NULL;
      g_autoptr (GString) string = make (call, i, data, &failure);

      if (!string)
        return pv_host_call_fail (call, error, "%s", failure->message);
      numbers[i] = pv_strings_add (call->resources->strings, string->str, string->len);
    }
  return numbers != NULL;
}

static GString *
copy_string (const PvHostCall *call, gint64 index)
{
  const GString *string = pv_host_call_get_string (call, 0, index);

  return g_string_new_len (string->str, (gssize) string->len);
}

static GString *
format_real (const PvOpContext *context, double value)
{
  gint64 precision = pv_op_context_get_attr (context, "precision")->i;
  char text[2 * MAX_WIDTH];
  char conversion = pv_op_context_get_attr (context, "scientific")->b ? 'e' : 'f';
  g_autofree char *format = NULL;

  if (pv_op_context_get_attr (context, "shortest")->b)
    conversion = 'g';
  format = precision < 0 ? g_strdup_printf ("%%%c", conversion)
                         : g_strdup_printf ("%%.%d%c", (int) precision, conversion);
  return g_string_new (g_ascii_formatd (text, sizeof text, format, value));
}

/* The fill is a flag of printf. */
static void
fill_number (const PvOpContext *context, GString *text)
{
  char flag = pv_op_context_get_attr (context, "fill")->s[0];
  gssize place = 0;

  if ((flag == '+' || flag == ' ') && text->str[0] != '-')
    g_string_prepend_c (text, flag);
  if (flag == '0' && !g_ascii_isdigit (text->str[text->len - 1]))
    flag = ' ';
  if (flag == '0' || flag == '-')
    place = flag == '-' ? -1 : text->str[0] == '-';
  while ((gint64) text->len < pv_op_context_get_attr (context, "width")->i)
    g_string_insert_c (text, place, flag == '0' ? '0' : ' ');
}

static GString *
make_formatted (const PvHostCall *call, gint64 index, gconstpointer unused, GError **error)
{
  const PvDatum *input = call->in[0];
  GString *text;

  if (input->dtype == PV_DTYPE_BOOL)
    return g_string_new (pv_tensor_get_int (input->tensor, index) ? "true" : "false");
  if (pv_dtype_is_real (input->dtype))
    text = format_real (&call->context, pv_tensor_get_double (input->tensor, index));
  else
    {
      text = g_string_new (NULL);
      g_string_printf (text, "%" G_GINT64_FORMAT, pv_tensor_get_int (input->tensor, index));
    }
  fill_number (&call->context, text);
  return text;
}

static gboolean
run_format (const PvHostCall *call, GError **error)
{
  const char *fill = pv_op_context_get_attr (&call->context, "fill")->s;

  if (call->in[0]->dtype == PV_DTYPE_STRING)
    {
      call->out[0] = pv_datum_ref (call->in[0]);
      return TRUE;
    }
  if (MAX (pv_op_context_get_attr (&call->context, "width")->i,
           pv_op_context_get_attr (&call->context, "precision")->i)
      > MAX_WIDTH)
    return pv_host_call_fail (call, error, _ ("width and precision must be at most %d"), MAX_WIDTH);
  if (strlen (fill) > 1 || !strchr (" +-0", fill[0]))
    return pv_host_call_fail (call, error, _ ("fill is '%s', but must be a space, a sign or 0"), fill);
  return give_strings (call, &call->in[0]->shape, make_formatted, NULL, error);
}

/* The variants of changing case. */
enum
{
  LOWER,
  UPPER,
};

static GString *
make_cased (const PvHostCall *call, gint64 index, gconstpointer unused, GError **error)
{
  g_autoptr (GString) text = copy_string (call, index);
  gboolean lowers = call->context.op->variant == LOWER;
  g_autofree char *changed = NULL;

  if (pv_op_context_attr_is (&call->context, "encoding", ""))
    return lowers ? g_string_ascii_down (g_steal_pointer (&text))
                  : g_string_ascii_up (g_steal_pointer (&text));
  if (!g_utf8_validate_len (text->str, text->len, NULL))
    {
      g_set_error_literal (error, PV_ERROR, PV_ERROR_UNSUPPORTED,
                           _ ("a string is not UTF-8, or holds a NUL"));
      return NULL;
    }
  changed = lowers ? g_utf8_strdown (text->str, -1) : g_utf8_strup (text->str, -1);
  return g_string_new (changed);
}

static gboolean
run_case (const PvHostCall *call, GError **error)
{
  return give_strings (call, &call->in[0]->shape, make_cased, NULL, error);
}

static GString *
make_stripped (const PvHostCall *call, gint64 index, gconstpointer unused, GError **error)
{
  GString *text = copy_string (call, index);

  while (text->len > 0 && pv_is_space (text->str[text->len - 1]))
    g_string_truncate (text, text->len - 1);
  return g_string_erase (text, 0, pv_skip_spaces (text->str, text->str + text->len) - text->str);
}

static gboolean
run_strip (const PvHostCall *call, GError **error)
{
  return give_strings (call, &call->in[0]->shape, make_stripped, NULL, error);
}

/* Scalars go with anything. */
static gboolean
infer_joined (const PvOpContext *context, GError **error)
{
  PvShape shape = PV_SHAPE_UNKNOWN;
  gboolean are_scalars = TRUE;

  for (guint i = 0; i < context->n_in; i++)
    {
      are_scalars &= context->in[i]->shape.rank == 0;
      if (context->in[i]->shape.rank != 0)
        pv_shape_merge (&shape, &context->in[i]->shape);
    }
  context->out[0].shape = are_scalars ? PV_SHAPE_SCALAR : shape;
  return TRUE;
}

static GString *
make_joined (const PvHostCall *call, gint64 index, gconstpointer unused, GError **error)
{
  const PvValue *separator = pv_op_context_get_attr (&call->context, "separator");
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < call->context.n_in; i++)
    {
      const GString *part = pv_host_call_get_string (call, i, call->in[i]->shape.rank > 0 ? index : 0);

      if (i > 0)
        g_string_append_len (text, separator->s, separator->length);
      g_string_append_len (text, part->str, (gssize) part->len);
    }
  return text;
}

static gboolean
run_join (const PvHostCall *call, GError **error)
{
  const PvShape *shape = &call->in[0]->shape;

  for (guint i = 1; i < call->context.n_in; i++)
    if (shape->rank == 0)
      shape = &call->in[i]->shape;
    else if (call->in[i]->shape.rank > 0 && !pv_shape_equal (shape, &call->in[i]->shape))
      return pv_host_call_fail (call, error, _ ("all inputs must have one shape, not %s and %s"),
                                PV_SHAPE_TEXT (shape), PV_SHAPE_TEXT (&call->in[i]->shape));
  return give_strings (call, shape, make_joined, NULL, error);
}

static GString *
make_replaced (const PvHostCall *call, gint64 index, gconstpointer regex, GError **error)
{
  return pv_pattern_replace (regex, pv_host_call_get_string (call, 0, index),
                             pv_op_context_get_attr (&call->context, "rewrite")->s,
                             pv_op_context_get_attr (&call->context, "replace_global")->b, error);
}

static gboolean
run_replace (const PvHostCall *call, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (GRegex) regex =
      pv_pattern_compile (pv_op_context_get_attr (&call->context, "pattern")->s, &failure);

  if (!regex)
    return pv_host_call_fail (call, error, "%s", failure->message);
  return give_strings (call, &call->in[0]->shape, make_replaced, regex, error);
}

/* Each byte starts one, unless it is of the form 10xxxxxx. */
static gint32
count_characters (const GString *text)
{
  gint32 count = 0;

  for (gsize i = 0; i < text->len; i++)
    count += (guint8) text->str[i] >> 6 != 2;
  return count;
}

static gboolean
run_length (const PvHostCall *call, GError **error)
{
  gboolean counts_bytes = pv_op_context_attr_is (&call->context, "unit", "BYTE");
  gint32 *lengths = pv_host_call_give (call, 0, &call->in[0]->shape, error);

  for (gint64 i = 0; lengths && i < pv_datum_count (call->in[0]); i++)
    {
      const GString *text = pv_host_call_get_string (call, 0, i);

      lengths[i] = counts_bytes ? (gint32) text->len : count_characters (text);
    }
  return lengths != NULL;
}

static gboolean
run_hash (const PvHostCall *call, GError **error)
{
  gint64 n_buckets = pv_op_context_get_attr (&call->context, "num_buckets")->i;
  gint64 *buckets;

  if (n_buckets < 1)
    return pv_host_call_fail (call, error, _ ("num_buckets must be positive"));
  buckets = pv_host_call_give (call, 0, &call->in[0]->shape, error);
  for (gint64 i = 0; buckets && i < pv_datum_count (call->in[0]); i++)
    {
      const GString *text = pv_host_call_get_string (call, 0, i);

      buckets[i] = (gint64) (pv_fingerprint (text->str, text->len) % (guint64) n_buckets);
    }
  return buckets != NULL;
}

static const PvOpAttr format_attrs[] = {
  PV_INT_ATTR ("precision", -1),
  PV_FLAG_ATTR ("scientific", FALSE),
  PV_FLAG_ATTR ("shortest", FALSE),
  PV_INT_ATTR ("width", -1),
  { .name = "fill", .value = PV_STRING_VALUE ("") },
  { 0 },
};
static const PvOpAttr case_attrs[] = { { .name = "encoding", .value = PV_STRING_VALUE ("") }, { 0 } };
static const PvOpAttr join_attrs[] = { { .name = "separator", .value = PV_STRING_VALUE ("") }, { 0 } };
static const PvOpAttr replace_attrs[] = {
  { .name = "pattern", .value = PV_STRING_VALUE ("[[:punct:]]"), .is_required = TRUE },
  { .name = "rewrite", .value = PV_STRING_VALUE (""), .is_required = TRUE },
  PV_FLAG_ATTR ("replace_global", TRUE),
  { 0 },
};
static const PvOpAttr length_attrs[] = {
  { .name = "unit", .value = PV_STRING_VALUE ("BYTE"), .choices = "BYTE UTF8_CHAR" }, { 0 }
};
static const PvOpAttr hash_attrs[] = {
  { .name = "num_buckets", .value = { .kind = PV_VALUE_INT, .i = 10 }, .is_required = TRUE }, { 0 }
};

const PvOp pv_string_ops[] = {
  { .name = "AsString",
    .infer = pv_infer_same,
    .run = run_format,
    .dtypes = PV_ANY_RUNNABLE | PV_STRINGS,
    .summary = N_ ("Writes each number as a string."),
    .attrs = format_attrs },
  { .name = "StringLower",
    .infer = pv_infer_same,
    .run = run_case,
    .dtypes = PV_STRINGS,
    .variant = LOWER,
    .summary = N_ ("Turns capitals into small letters."),
    .attrs = case_attrs },
  { .name = "StringUpper",
    .infer = pv_infer_same,
    .run = run_case,
    .dtypes = PV_STRINGS,
    .variant = UPPER,
    .summary = N_ ("Turns small letters into capitals."),
    .attrs = case_attrs },
  { .name = "StringStrip",
    .infer = pv_infer_same,
    .run = run_strip,
    .dtypes = PV_STRINGS,
    .summary = N_ ("Drops the spaces at both ends of each string.") },
  { .name = "StringJoin",
    .infer = infer_joined,
    .run = run_join,
    .dtypes = PV_STRINGS,
    .summary = N_ ("Joins the strings of several tensors, element by element."),
    .attrs = join_attrs },
  { .name = "StaticRegexReplace",
    .infer = pv_infer_same,
    .run = run_replace,
    .dtypes = PV_STRINGS,
    .summary = N_ ("Replaces what a regular expression matches."),
    .attrs = replace_attrs },
  { .name = "StringLength",
    .infer = pv_infer_same,
    .run = run_length,
    .dtypes = PV_STRINGS | PV_INDICES,
    .summary = N_ ("Counts the bytes or the characters of each string."),
    .attrs = length_attrs },
  { .name = "StringToHashBucketFast",
    .infer = pv_infer_same,
    .run = run_hash,
    .dtypes = PV_STRINGS | PV_INDICES,
    .summary = N_ ("Puts each string into one of some buckets, by its hash."),
    .attrs = hash_attrs },

  { .name = "Substr", .infer = infer_joined },
  { 0 },
};
