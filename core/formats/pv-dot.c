#include "core/formats/pv-dot.h"

#include <cgraph.h>
#include <string.h>

#include "core/base/pv-text.h"
#include "core/device/pv-device-name.h"
#include "core/device/pv-device-spec.h"
#include "core/formats/pv-dot-slips.h"
#include "core/formats/pv-value-json.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* A filtered export leaves inputs out, but not this many. */
#define MAX_LOOSE_INPUTS 4096

/* cgraph's parser has global state, and so must this. */
static GMutex lock;
static GString *complaints;

static int
complain_cb (char *text)
{
  g_string_append (complaints, text);
  return 0;
}

/* cgraph resolves only the escape of a quote. */
static char *
unescape (const char *text, PvArena *arena)
{
  char *plain = pv_arena_strdup (arena, text ? text : "");
  char *end = plain;

  for (const char *at = plain; *at; at++)
    {
      if (at[0] == '\\' && at[1] == '\\')
        at++;
      *end++ = *at;
    }
  *end = '\0';
  return plain;
}

static const char *
get_attr (void *object, const char *name)
{
  const char *value = agget (object, (char *) name);

  return value ? value : "";
}

/* The exact spelling wins. */
static const char *
get_attr_in_any_case (Agnode_t *node, const char *name)
{
  Agraph_t *dot = agroot (node);
  const char *value = get_attr (node, name);

  for (Agsym_t *attr = agnxtattr (dot, AGNODE, NULL); attr && !value[0]; attr = agnxtattr (dot, AGNODE, attr))
    if (g_ascii_strcasecmp (attr->name, name) == 0)
      value = agxget (node, attr);
  return value;
}

static gboolean
is_set (void *object, const char *name)
{
  return g_ascii_strcasecmp (get_attr (object, name), "true") == 0;
}

/* Leaves @number alone if the edge has no such attribute. */
static gboolean
read_number (Agedge_t *edge, const char *name, guint most, guint *number, GError **error)
{
  const char *text = get_attr (edge, name);
  guint64 value;

  if (text[0] == '\0')
    return TRUE;
  if (!g_ascii_string_to_unsigned (text, 10, 0, most, &value, NULL))
    return pv_fail (error, PV_ERROR_FILE, _ ("the %s of the edge from '%s' must be a number from 0 to %u"),
                    name, agnameof (agtail (edge)), most);
  *number = (guint) value;
  return TRUE;
}

static int
compare_edges (gconstpointer a, gconstpointer b)
{
  return PV_COMPARE (AGSEQ (*(Agedge_t *const *) a), AGSEQ (*(Agedge_t *const *) b));
}

static PvInput
make_input (Agedge_t *edge, int port, PvArena *arena)
{
  return (PvInput){ .node = unescape (agnameof (agtail (edge)), arena), .port = port };
}

/* An edge that does not say which input it is takes the next. */
static gboolean
add_input (Agedge_t *edge, guint most, PvArena *arena, GArray *inputs, GError **error)
{
  guint input = inputs->len;
  guint output = 0;

  if (!read_number (edge, "input", most, &input, error)
      || !read_number (edge, "output", PV_MAX_PORT, &output, error))
    return FALSE;
  g_array_set_size (inputs, MAX (inputs->len, input + 1));
  if (g_array_index (inputs, PvInput, input).node)
    return pv_fail (error, PV_ERROR_FILE, _ ("two edges lead to its input %u"), input);
  g_array_index (inputs, PvInput, input) = make_input (edge, (int) output, arena);
  return TRUE;
}

static gboolean
read_inputs (Agnode_t *dot, PvArena *arena, PvNode *node, GError **error)
{
  g_autoptr (GPtrArray) edges = g_ptr_array_new ();
  g_autoptr (GArray) inputs = g_array_new (FALSE, TRUE, sizeof (PvInput));

  for (Agedge_t *edge = agfstin (agroot (dot), dot); edge; edge = agnxtin (agroot (dot), edge))
    if (!is_set (edge, "extra"))
      g_ptr_array_add (edges, edge);
  g_ptr_array_sort (edges, compare_edges);
  for (guint i = 0; i < edges->len; i++)
    if (!is_set (edges->pdata[i], "control")
        && !add_input (edges->pdata[i], edges->len + MAX_LOOSE_INPUTS, arena, inputs, error))
      return FALSE;

  node->n_data_inputs = inputs->len;
  for (guint i = 0; i < edges->len; i++)
    if (is_set (edges->pdata[i], "control"))
      {
        PvInput input = make_input (edges->pdata[i], PV_CONTROL, arena);

        g_array_append_val (inputs, input);
      }
  node->n_inputs = inputs->len;
  node->inputs = pv_arena_memdup (arena, inputs->data, inputs->len * sizeof (PvInput));
  return TRUE;
}

static gboolean
read_attrs (Agnode_t *dot, PvArena *arena, PvNode *node, GError **error)
{
  const char *text = unescape (get_attr (dot, "attrs"), arena);
  g_autoptr (GBytes) content = g_bytes_new_static (text, strlen (text));
  g_autoptr (json_t) json = text[0] ? pv_json_load (content, error) : json_object ();

  if (!json || !pv_json_unpack (json, error, "{}"))
    return FALSE;
  return pv_attrs_from_json (json, NULL, arena, node, error);
}

/* People type what tf.device takes. */
static const char *
read_device (const char *text)
{
  PvDeviceName name;
  PvDeviceSpec spec;

  if (pv_device_name_parse (text, &name))
    return g_intern_string (text);
  if (pv_device_spec_parse (text, &spec, NULL))
    return pv_device_spec_to_string (&spec);
  return g_intern_string (text);
}

static gboolean
read_node (Agnode_t *dot, PvArena *arena, PvNode *node, GError **error)
{
  *node = (PvNode){
    .name = unescape (agnameof (dot), arena),
    .op = unescape (get_attr_in_any_case (dot, "op"), arena),
    .device = read_device (unescape (get_attr_in_any_case (dot, "device"), arena)),
    .origin = PV_NO_ORIGIN,
  };
  if (!node->name[0] || !node->op[0])
    return pv_fail (error, PV_ERROR_FILE, _ ("a node needs a name and an op, as in: a [op=MatMul]"));
  return read_attrs (dot, arena, node, error) && read_inputs (dot, arena, node, error);
}

static PvGraph *
convert (Agraph_t *dot, GError **error)
{
  g_autoptr (PvArena) arena = pv_arena_new (NULL);
  g_autoptr (GPtrArray) nodes = g_ptr_array_new ();

  if (!agisdirected (dot) || agnnodes (dot) == 0)
    {
      g_set_error (error, PV_ERROR, PV_ERROR_FILE, _ ("DOT has to be a digraph, with nodes"));
      return NULL;
    }
  for (Agnode_t *item = agfstnode (dot); item; item = agnxtnode (dot, item))
    {
      PvNode *node = pv_arena_new0 (arena, PvNode, 1);

      g_ptr_array_add (nodes, node);
      if (!read_node (item, arena, node, error))
        {
          g_prefix_error (error, _ ("the node '%s': "), node->name);
          return NULL;
        }
    }
  return pv_graph_new (arena, (const PvNode *const *) nodes->pdata, nodes->len, NULL, error);
}

/* cgraph stops at a graph's last brace, and would take the rest of that line for the start of the next file.
 * Reading it now ends any comment in it, and starts the count of lines again. */
static void
forget_last_file (void)
{
  for (Agraph_t *rest = agmemread ("*/"); rest; rest = agmemread ("*/"))
    agclose (rest);
}

static void
note_stray_bytes (GBytes *content, GPtrArray *notes)
{
  gsize size;
  const char *text = g_bytes_get_data (content, &size);
  const char *stray;
  guint line = 1;

  if (g_utf8_validate_len (text, size, &stray))
    return;
  for (; text < stray; text++)
    line += *text == '\n';
  pv_notes_add_slip (notes,
                     _ ("line %u: the text is not in UTF-8, so names that differ only in such letters are "
                        "one node; save it as UTF-8"),
                     line);
}

PvGraph *
pv_dot_read (GBytes *content, GPtrArray *notes, GError **error)
{
  g_autofree char *text =
      g_utf8_make_valid (g_bytes_get_data (content, NULL), (gssize) g_bytes_get_size (content));
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  g_autoptr (GString) said = g_string_new (NULL);
  const char *start = text;
  Agraph_t *dot;
  PvGraph *graph;

  if (g_str_has_prefix (start, BYTE_ORDER_MARK))
    start += strlen (BYTE_ORDER_MARK);

  complaints = said;
  agseterrf (complain_cb);
  forget_last_file ();
  g_string_truncate (said, 0);
  dot = agmemread (start);
  g_strstrip (g_strdelimit (said->str, "\r\n", ' '));
  if (!dot)
    {
      g_set_error (error, PV_ERROR, PV_ERROR_FILE, _ ("Graphviz cannot read it: %s"), said->str);
      return NULL;
    }

  if (said->str[0])
    pv_notes_add_slip (notes, _ ("Graphviz says: %s"), said->str);
  note_stray_bytes (content, notes);
  pv_dot_note_slips (dot, notes);
  graph = convert (dot, error);
  agclose (dot);
  return graph;
}
