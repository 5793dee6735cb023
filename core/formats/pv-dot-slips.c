#include "core/formats/pv-dot-slips.h"

#include <string.h>

#include "core/base/pv-error.h"
#include "core/base/pv-text.h"

/* Each list has a space on either side of each word. */
#define OF_NODES " op device attrs optimised "
#define OF_EDGES " output input control extra "
#define COMPASS_POINTS " n ne e se s sw w nw c _ "

/* These are about the drawing, and so are no slips. */
static const char of_graphviz[] =
    " _background area arrowhead arrowsize arrowtail bb beautify bgcolor center charset class cluster"
    " clusterrank color colorscheme comment compound concentrate constraint Damping decorate defaultdist dim"
    " dimen dir diredgeconstraints distortion dpi edgehref edgetarget edgetooltip edgeURL epsilon esep"
    " fillcolor fixedsize fontcolor fontname fontnames fontpath fontsize forcelabels gradientangle group"
    " head_lp headclip headhref headlabel headport headtarget headtooltip headURL height href id image"
    " imagepath imagepos imagescale inputscale K key label label_scheme labelangle labeldistance labelfloat"
    " labelfontcolor labelfontname labelfontsize labelhref labeljust labelloc labeltarget labeltooltip"
    " labelURL landscape layer layerlistsep layers layerselect layersep layout len levels levelsgap lhead"
    " lheight linelength lp ltail lwidth margin maxiter mclimit mindist minlen mode model newrank nodesep"
    " nojustify normalize notranslate nslimit nslimit1 oneblock ordering orientation outputorder overlap"
    " overlap_scaling overlap_shrink pack packmode pad page pagedir pencolor penwidth peripheries pin pos"
    " quadtree quantum radius rank rankdir ranksep ratio rects regular remincross repulsiveforce resolution"
    " root rotate rotation samehead sametail samplepoints scale searchsize sep shape shapefile showboxes"
    " sides size skew smoothing sortv splines start style stylesheet tail_lp tailclip tailhref taillabel"
    " tailport tailtarget tailtooltip tailURL target TBbalance tooltip truecolor URL vertices viewport"
    " voro_margin weight width xdotversion xlabel xlp z ";

static gboolean
is_among (const char *word, const char *list)
{
  g_autofree char *spaced = g_strconcat (" ", word, " ", NULL);

  return strstr (list, spaced) != NULL;
}

static gboolean
is_read (int kind, const char *name)
{
  if (kind == AGEDGE)
    return is_among (name, OF_EDGES);
  if (kind != AGNODE)
    return FALSE;
  return is_among (name, OF_NODES) || g_ascii_strcasecmp (name, "op") == 0
         || g_ascii_strcasecmp (name, "device") == 0;
}

static void
note_attr (int kind, const char *name, GPtrArray *notes)
{
  if (kind == AGNODE)
    pv_notes_add_slip (notes, _ ("skipped the attribute '%s' of a node, which takes op, device and attrs"),
                       name);
  else if (kind == AGEDGE)
    pv_notes_add_slip (
        notes, _ ("skipped the attribute '%s' of an edge, which takes output, input, control and extra"),
        name);
  else
    pv_notes_add_slip (notes,
                       _ ("skipped the attribute '%s' of a graph or a cluster; for its nodes, write "
                          "node [NAME=VALUE] at its start"),
                       name);
}

/* cgraph declares an attribute in the root graph, wherever the file has it. */
static void
note_attrs (Agraph_t *dot, int kind, GPtrArray *notes)
{
  for (Agsym_t *attr = agnxtattr (dot, kind, NULL); attr; attr = agnxtattr (dot, kind, attr))
    if (!is_read (kind, attr->name) && !is_among (attr->name, of_graphviz))
      note_attr (kind, attr->name, notes);
}

static void
note_port (Agedge_t *edge, const char *end, const char *attr, GPtrArray *notes)
{
  const char *port = agget (edge, (char *) end);
  const char *number = agget (edge, (char *) attr);
  gboolean has_port = port && port[0] && !is_among (port, COMPASS_POINTS);
  gboolean has_number = number && number[0];

  if (has_port && !has_number)
    pv_notes_add_slip (notes, _ ("skipped the port '%s' of the edge from '%s' to '%s'; write [%s=NUMBER]"),
                       port, agnameof (agtail (edge)), agnameof (aghead (edge)), attr);
}

static void
note_switch (Agedge_t *edge, const char *attr, GPtrArray *notes)
{
  const char *value = agget (edge, (char *) attr);

  if (value && value[0] && g_ascii_strcasecmp (value, "true") != 0
      && g_ascii_strcasecmp (value, "false") != 0)
    pv_notes_add_slip (notes, _ ("skipped %s=%s, which is neither true nor false"), attr, value);
}

void
pv_dot_note_slips (Agraph_t *dot, GPtrArray *notes)
{
  note_attrs (dot, AGNODE, notes);
  note_attrs (dot, AGEDGE, notes);
  note_attrs (dot, AGRAPH, notes);
  for (Agnode_t *node = agfstnode (dot); node; node = agnxtnode (dot, node))
    {
      if (agnameof (node)[0] == '%')
        pv_notes_add_slip (
            notes, _ ("Graphviz does not keep a name that starts with '%%'; one such node is now '%s'"),
            agnameof (node));
      for (Agedge_t *edge = agfstout (dot, node); edge; edge = agnxtout (dot, edge))
        {
          note_port (edge, "tailport", "output", notes);
          note_port (edge, "headport", "input", notes);
          note_switch (edge, "control", notes);
          note_switch (edge, "extra", notes);
        }
    }
}
