/* Terminals and issue trackers wrap these messages anywhere, so they are read with their blanks collapsed.
 * The wording is that of TensorFlow 0.12 to 2.22. */
#include "core/frameworks/tensorflow/files/pv-refusal.h"

#include <string.h>

#define START_PATTERN "Cannot assign a device (?:for operation|to node)|Failed to place the graph without"
#define NODE_PATTERN "^Cannot assign a device (?:for operation|to node) '?([^\\s':]+)"
#define FULL_NAME_PATTERN "/job:\\w+/replica:\\d+/task:\\d+/(?:device:)?[A-Za-z_]+:\\d+"
#define AVAILABLE_PATTERN "(?:available|candidate) devices(?: are|:)? ?\\[? ?((?:" FULL_NAME_PATTERN ",? ?)+)"
#define KERNELS_PATTERN "following types and (?:supported )?devices:(.*?)(?:Colocation members|\\[\\[|$)"
#define OP_KERNELS_PATTERN "(?<= )(_?[A-Z]\\w*):((?: [A-Z_]{3,}(?= |$))*)(?= |$)"

/* A message of a large group lists all its members, and whatever follows is other output. */
#define MAX_MESSAGE_BYTES 200000
#define MAX_REFUSALS 100
#define MAX_OPS 200

/* The first that matches says what the message is. Each captures the device. */
static const struct
{
  const char *pattern;
  PvRefusalKind kind;
} wordings[] = {
  { "^Failed to place.*?requested_device_name_='([^']*)'", PV_REFUSAL_MOVED },
  { "required incompatible device '([^']*)'", PV_REFUSAL_BOUND },
  { "specification '([^']*)' because no supported kernel", PV_REFUSAL_NO_KERNEL },
  { "specification '([^']*)' because no devices matching", PV_REFUSAL_NO_DEVICE },
  { "explicitly assigned to (\\S+) but available devices", PV_REFUSAL_NO_DEVICE },
  { "specification '([^']*)'", PV_REFUSAL_OTHER },
};

/* What the first group of @pattern captures in @text, or NULL. */
static char *
dup_capture (const char *pattern, const char *text)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  return regex && g_regex_match (regex, text, 0, &match) ? g_match_info_fetch (match, 1) : NULL;
}

/* What the pattern @before, then the literal @name, then @after captures in @text, or NULL. */
static char *
dup_capture_around (const char *before, const char *name, const char *after, const char *text)
{
  g_autofree char *escaped = g_regex_escape_string (name, -1);
  g_autofree char *pattern = g_strconcat (before, escaped, after, NULL);

  return dup_capture (pattern, text);
}

static void
clear_op (gpointer data)
{
  PvRefusedOp *op = data;

  g_free (op->op);
  g_strfreev (op->device_types);
  g_free (op->node);
  g_free (op->types);
}

void
pv_refusal_free (PvRefusal *self)
{
  g_free (self->node);
  g_free (self->op);
  g_free (self->device);
  g_free (self->bound_node);
  g_ptr_array_unref (self->available);
  g_array_unref (self->group);
  g_free (self);
}

static void
read_available (PvRefusal *self, const char *message)
{
  g_autofree char *list = dup_capture (AVAILABLE_PATTERN, message);
  g_auto (GStrv) names = g_strsplit_set (list ? list : "", ", ", -1);

  for (guint i = 0; names[i]; i++)
    if (names[i][0] && !strstr (names[i], "XLA_"))
      g_ptr_array_add (self->available, g_strdup (names[i]));
}

/* From "Op: MatMul Node attrs: T=DT_INT32, ...", or from "[[Node: y = MatMul[T=DT_INT32, ...]". */
static char *
dup_attrs (const char *op, const char *message)
{
  char *listed = dup_capture_around ("Op: ", op, " Node attrs:(.*?)Registered kernels", message);

  return listed ? listed : dup_capture_around (" = ", op, "\\[(.*?)\\]\\(", message);
}

static char *
dup_types (const char *op, const char *message)
{
  g_autofree char *list = dup_attrs (op, message);
  g_auto (GStrv) attrs = g_strsplit_set (list ? list : "", ", ", -1);
  g_autoptr (GString) types = g_string_new (NULL);

  for (guint i = 0; attrs[i]; i++)
    if (strstr (attrs[i], "=DT_"))
      g_string_append_printf (types, "%s%s", types->len > 0 ? ", " : "", attrs[i]);
  return types->len > 0 ? g_strdup (types->str) : NULL;
}

/* Takes @name. */
static void
add_op (PvRefusal *self, char *name, const char *device_types, const char *message)
{
  PvRefusedOp op = { .op = name,
                     .device_types = g_strsplit (device_types, " ", -1),
                     .node = dup_capture_around (" (\\S++) \\(", name, "\\)", message),
                     .types = dup_types (name, message) };

  g_array_append_val (self->group, op);
}

static void
read_group (PvRefusal *self, const char *message)
{
  g_autofree char *kernels = dup_capture (KERNELS_PATTERN, message);
  g_autoptr (GRegex) regex = g_regex_new (OP_KERNELS_PATTERN, G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  g_regex_match (regex, kernels ? kernels : "", 0, &match);
  for (; g_match_info_matches (match) && self->group->len < MAX_OPS; g_match_info_next (match, NULL))
    {
      g_autofree char *device_types = g_match_info_fetch (match, 2);

      add_op (self, g_match_info_fetch (match, 1), g_strstrip (device_types), message);
    }

  /* An old message lists no group for a node that is alone. */
  if (self->group->len == 0 && self->op && self->kind == PV_REFUSAL_NO_KERNEL)
    add_op (self, g_strdup (self->op), "", message);
}

static char *
dup_op (const char *node, const char *message)
{
  char *op = dup_capture_around (" ", node, " \\((\\w+)\\)", message);

  return op ? op : dup_capture_around ("[ {]", node, "(?:}})? = (\\w+)\\[", message);
}

static PvRefusal *
read_message (const char *message)
{
  PvRefusal *self = g_new0 (PvRefusal, 1);

  self->available = g_ptr_array_new_with_free_func (g_free);
  self->group = g_array_new (FALSE, FALSE, sizeof (PvRefusedOp));
  g_array_set_clear_func (self->group, clear_op);

  for (guint i = 0; i < G_N_ELEMENTS (wordings) && !self->device; i++)
    {
      self->kind = wordings[i].kind;
      self->device = dup_capture (wordings[i].pattern, message);
    }
  self->node = dup_capture (NODE_PATTERN, message);
  self->op = self->node ? dup_op (self->node, message) : NULL;
  self->bound_node = dup_capture (" (\\S++) \\(\\w+\\) (?:/\\S+ )?framework assigned device=", message);
  read_available (self, message);
  read_group (self, message);
  return self;
}

/* A traceback repeats its error. */
static gboolean
is_same (gconstpointer a, gconstpointer b)
{
  const PvRefusal *x = a, *y = b;

  if (x->node || y->node)
    return g_strcmp0 (x->node, y->node) == 0;
  if (x->group->len != y->group->len)
    return FALSE;
  for (guint i = 0; i < x->group->len; i++)
    if (!g_str_equal (g_array_index (x->group, PvRefusedOp, i).op,
                      g_array_index (y->group, PvRefusedOp, i).op))
      return FALSE;
  return TRUE;
}

static void
add_message (const char *start, gsize length, GPtrArray *refusals)
{
  g_autofree char *message = g_utf8_make_valid (start, (gssize) MIN (length, MAX_MESSAGE_BYTES));
  PvRefusal *refusal = read_message (message);

  if (g_ptr_array_find_with_equal_func (refusals, refusal, is_same, NULL))
    pv_refusal_free (refusal);
  else
    g_ptr_array_add (refusals, refusal);
}

static char *
collapse_blanks (const char *text)
{
  GString *out = g_string_sized_new (strlen (text));

  for (const char *at = text; *at; at++)
    if (!g_ascii_isspace (*at))
      g_string_append_c (out, *at);
    else if (!g_ascii_isspace (at[1]))
      g_string_append_c (out, ' ');
  return g_string_free (out, FALSE);
}

void
pv_refusals_read (const char *text, GPtrArray *refusals)
{
  g_autofree char *plain = collapse_blanks (text);
  g_autoptr (GRegex) regex = g_regex_new (START_PATTERN, G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  int length = (int) strlen (plain);

  g_regex_match (regex, plain, 0, &match);
  for (guint n_read = 0; g_match_info_matches (match) && n_read < MAX_REFUSALS; n_read++)
    {
      int start;
      int end = length;

      g_match_info_fetch_pos (match, 0, &start, NULL);
      if (g_match_info_next (match, NULL))
        g_match_info_fetch_pos (match, 0, &end, NULL);
      add_message (plain + start, (gsize) (end - start), refusals);
    }
}
