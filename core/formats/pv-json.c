#include "core/formats/pv-json.h"

#include <string.h>

#include "core/base/pv-text.h"

/* Enough digits to bring back a float32. */
#define DUMP_FLAGS (JSON_ENCODE_ANY | JSON_REAL_PRECISION (9))

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BYTE_ORDER_MARK_SIZE (sizeof BYTE_ORDER_MARK - 1)
#define SNIFFED_BYTES 4096

/* A binary GraphDef has the tag of its first node's op within so many bytes. */
#define TAG_OF_OP 0x12
#define BYTES_BEFORE_OP 200

/* Values nested deeper than this stay on one line. */
#define MAX_DEPTH_WITH_LINES 1
#define INDENT 2

static const char *
skip_preamble (GBytes *content, gsize *size)
{
  const char *text = g_bytes_get_data (content, size);

  if (!text)
    return "";
  if (*size < BYTE_ORDER_MARK_SIZE || memcmp (text, BYTE_ORDER_MARK, BYTE_ORDER_MARK_SIZE) != 0)
    return text;
  *size -= BYTE_ORDER_MARK_SIZE;
  return text + BYTE_ORDER_MARK_SIZE;
}

/* A binary GraphDef whose first node is 123 bytes long starts with a line end and a brace, too. Comments are
 * passed over, so that it is the reader of JSON that refuses them. */
gboolean
pv_json_sniff (GBytes *content)
{
  gsize size;
  const char *text = skip_preamble (content, &size);
  g_autoptr (GRegex) start = g_regex_new (
      "^" PV_BLANKS_AND_COMMENTS "\\{" PV_BLANKS_AND_COMMENTS "(\"[ -~]{3}|\\}|$)", G_REGEX_RAW, 0, NULL);

  if (!g_regex_match_full (start, text, (gssize) MIN (size, SNIFFED_BYTES), 0, 0, NULL, NULL))
    return FALSE;
  return memchr (text, TAG_OF_OP, MIN (size, BYTES_BEFORE_OP)) == NULL;
}

gboolean
pv_json_unpack (json_t *json, GError **error, const char *pattern, ...)
{
  json_error_t problem;
  va_list args;
  int status;

  va_start (args, pattern);
  status = json_vunpack_ex (json, &problem, 0, pattern, args);
  va_end (args);
  if (status != 0)
    return pv_fail (error, PV_ERROR_FILE, "%s", problem.text);
  return TRUE;
}

gboolean
pv_json_unpack_member (json_t *object, const char *key, PvJsonNeed need, GError **error, const char *pattern,
                       ...)
{
  json_t *member = json_object_get (object, key);
  json_error_t problem;
  va_list args;
  int status;

  if (!pv_json_unpack (object, error, "{}"))
    return FALSE;
  if (!member && need == PV_JSON_OPTIONAL)
    return TRUE;
  if (!member)
    return pv_fail (error, PV_ERROR_FILE, _ ("the key '%s' is missing"), key);

  va_start (args, pattern);
  status = json_vunpack_ex (member, &problem, 0, pattern, args);
  va_end (args);
  if (status != 0)
    return pv_fail (error, PV_ERROR_FILE, "%s: %s", key, problem.text);
  return TRUE;
}

static void
note_unknown_key (const char *key, PvJsonOwner owner, const char *known, GPtrArray *notes)
{
  switch (owner)
    {
    case PV_JSON_OWNER_DEVICE:
      /* Translators: the last %s is a list of keys. */
      pv_notes_add_slip (notes, _ ("skipped the unknown key '%s' of a device, which takes %s"), key, known);
      break;
    case PV_JSON_OWNER_LINK:
      pv_notes_add_slip (notes, _ ("skipped the unknown key '%s' of a link, which takes %s"), key, known);
      break;
    case PV_JSON_OWNER_MACHINE:
      pv_notes_add_slip (notes, _ ("skipped the unknown key '%s' of a machine, which takes %s"), key, known);
      break;
    case PV_JSON_OWNER_NODE:
      pv_notes_add_slip (notes, _ ("skipped the unknown key '%s' of a node, which takes %s"), key, known);
      break;
    case PV_JSON_OWNER_WORKLOAD:
      pv_notes_add_slip (notes, _ ("skipped the unknown key '%s' of a workload, which takes %s"), key, known);
      break;
    }
}

void
pv_json_note_unknown_keys (json_t *object, const char *const *known, PvJsonOwner owner, GPtrArray *notes)
{
  const char *key;
  json_t *member;

  json_object_foreach (object, key, member)
    if (!g_strv_contains (known, key))
      {
        g_autofree char *list = g_strjoinv (", ", (char **) known);

        note_unknown_key (key, owner, list, notes);
      }
}

gboolean
pv_json_check_marks (json_t *json, const char *format, int version, gboolean is_marked, GError **error)
{
  const char *found_format = is_marked ? "" : format;
  json_int_t found_version = is_marked ? 0 : 1;

  if (!pv_json_unpack_member (json, "format", PV_JSON_OPTIONAL, error, "s", &found_format)
      || !pv_json_unpack_member (json, "version", PV_JSON_OPTIONAL, error, "I", &found_version))
    return FALSE;
  if (!g_str_equal (found_format, format) || found_version < 1)
    return pv_fail (error, PV_ERROR_FILE, _ ("it is JSON, but lacks \"format\": \"%s\" and a \"version\""),
                    format);
  if (found_version > version)
    return pv_fail (error, PV_ERROR_FILE,
                    _ ("it has format version %lld, from a newer Placeviz; this one reads up to version %d"),
                    (long long) found_version, version);
  return TRUE;
}

static const char *
explain (const json_error_t *problem)
{
  if (json_error_code (problem) == json_error_invalid_utf8)
    return _ ("the text is not in UTF-8; save it as UTF-8");
  if (g_str_has_suffix (problem->text, "near '/'") || g_str_has_suffix (problem->text, "near '#'"))
    return _ ("JSON has no comments; remove this one");
  return problem->text;
}

json_t *
pv_json_load (GBytes *content, GError **error)
{
  json_error_t problem;
  gsize size;
  const char *text = skip_preamble (content, &size);
  json_t *json = json_loadb (text, size, JSON_REJECT_DUPLICATES, &problem);

  if (!json)
    g_set_error (error, PV_ERROR, PV_ERROR_FILE, _ ("line %d: %s"), MAX (problem.line, 1),
                 explain (&problem));
  return json;
}

static int
append_text (const char *text, size_t size, void *out)
{
  g_string_append_len (out, text, (gssize) size);
  return 0;
}

static gboolean
is_worth_lines (json_t *json, guint depth)
{
  return depth <= MAX_DEPTH_WITH_LINES && json_array_size (json) + json_object_size (json) > 0;
}

/* Ends the line of the item before, unless the one at @index is the first. */
static void
separate (GString *out, gsize index)
{
  if (index > 0)
    g_string_append (out, ",\n");
}

static void
print_value (GString *out, const char *key, json_t *json, guint depth, const PvJsonStream *stream)
{
  guint n_streamed = stream && json == stream->stand_in ? stream->n_items : 0;
  g_autoptr (json_t) name = key ? json_string (key) : NULL;
  const char *member;
  gsize n_members = 0;
  json_t *item;
  size_t index;

  g_string_append_printf (out, "%*s", (int) depth * INDENT, "");
  if (name)
    {
      json_dump_callback (name, append_text, out, DUMP_FLAGS);
      g_string_append (out, ": ");
    }
  if (!is_worth_lines (json, depth) && n_streamed == 0)
    {
      json_dump_callback (json, append_text, out, DUMP_FLAGS);
      return;
    }

  g_string_append (out, json_is_array (json) ? "[\n" : "{\n");
  json_array_foreach (json, index, item)
    {
      separate (out, index);
      print_value (out, NULL, item, depth + 1, stream);
    }
  for (guint i = 0; i < n_streamed; i++)
    {
      g_autoptr (json_t) made = stream->make_item (stream->data, i);

      separate (out, i);
      print_value (out, NULL, made, depth + 1, NULL);
    }
  json_object_foreach (json, member, item)
    {
      separate (out, n_members);
      print_value (out, member, item, depth + 1, stream);
      n_members++;
    }
  g_string_append_printf (out, "\n%*s%c", (int) depth * INDENT, "", json_is_array (json) ? ']' : '}');
}

GBytes *
pv_json_print (json_t *object, const PvJsonStream *stream)
{
  GString *out = g_string_new (NULL);

  print_value (out, NULL, object, 0, stream);
  return g_string_free_to_bytes (g_string_append_c (out, '\n'));
}
