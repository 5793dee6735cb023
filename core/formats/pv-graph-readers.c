#include "core/formats/pv-graph-readers.h"

#include "core/formats/pv-dot.h"
#include "core/formats/pv-json.h"
#include "core/proto/pv-proto.h"

/* Here, so that a build without Graphviz can say what it is that it cannot read. */
static gboolean
sniff_dot (GBytes *content)
{
  g_autoptr (GRegex) start =
      g_regex_new ("^(?:\\xef\\xbb\\xbf)?" PV_BLANKS_AND_COMMENTS "(?:digraph|graph|strict)\\b",
                   G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
  PvWire text = pv_wire_from_bytes (content);

  if (!pv_proto_is_text (text))
    return FALSE;
  return g_regex_match_full (start, (const char *) text.at, (gssize) pv_wire_get_size (text), 0, 0, NULL,
                             NULL);
}

const PvGraphReader pv_graph_readers[] = {
  { .patterns = "*.dot *.gv", .sniff = sniff_dot, .read = pv_dot_read },
  { 0 },
};

const PvGraphReader *
pv_graph_reader_find (GBytes *content)
{
  for (const PvGraphReader *reader = pv_graph_readers; reader->patterns; reader++)
    if (reader->sniff (content))
      return reader;
  return NULL;
}
