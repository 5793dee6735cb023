
#include <signal.h>

#include "tests/pv-test.h"
#include "ui/scene/export/pv-export.h"
#include "ui/scene/layout/pv-layers.h"

static PvPicture *
draw (PvStudy *study, gboolean all_open)
{
  g_autoptr (PvTree) tree = pv_tree_new (study->typing, study->document->positions, NULL, TRUE);
  g_autofree guint8 *is_open = g_new (guint8, tree->n_items);
  g_autoptr (PvLayout) layout = pv_layout_new (tree, memset (is_open, all_open, tree->n_items),
                                               study->document->positions, (PvLayoutFormat){ 0 }, NULL);

  return pv_picture_new (layout, study, NULL);
}

/* Nodes in nested scopes that read random earlier ones, so that groups feed each other both ways. */
static PvStudy *
make_random_graph (guint n_nodes)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GString) text = g_string_new (CONST ("first", DIM (4), "1", ""));

  g_ptr_array_add (names, g_strdup ("first"));
  for (guint i = 1; i < n_nodes; i++)
    {
      char *name = g_strdup_printf ("g%u/h%d/n%u", i / 25, g_test_rand_int_range (0, 3), i);

      g_string_append_printf (
          text,
          CONST ("%s/c", "", "1", "")
              OP ("%s", "AddN", "'%s', '%s', '%s/c'", "attr { key: 'N' value { i: 3 } } device: '/gpu:%d'"),
          name, name, (char *) names->pdata[g_test_rand_int_range (MAX ((int) i - 6, 0), (int) i)],
          (char *) names->pdata[g_test_rand_int_range (0, (int) i)], name, g_test_rand_int_range (0, 2));
      g_ptr_array_add (names, name);
    }
  return pv_test_open (text->str, NULL);
}

static void
assert_boxes_nest_and_keep_apart (const PvLayout *layout)
{
  for (guint i = 1; i < layout->boxes->len; i++)
    {
      const PvBox *box = pv_layout_get_box (layout, i);
      const PvItem *parent = &layout->tree->items[layout->tree->items[box->item].parent];
      PvRect outer = pv_layout_get_box_of (layout, layout->tree->items[box->item].parent)->rect;

      g_assert_true (pv_rect_contains (outer, (PvPoint){ box->rect.x, box->rect.y }));
      g_assert_true (pv_rect_contains (
          outer, (PvPoint){ box->rect.x + box->rect.width, box->rect.y + box->rect.height }));
      for (guint k = 0; k < parent->n_children; k++)
        g_assert_true (
            parent->children[k] == box->item
            || !pv_rect_overlaps (box->rect, pv_layout_get_box_of (layout, parent->children[k])->rect));
    }
}

static void
test_boxes_nest_and_keep_apart (void)
{
  for (guint n_nodes = 20; n_nodes < 400; n_nodes *= 2)
    {
      g_autoptr (PvStudy) study = make_random_graph (n_nodes);
      g_autoptr (PvPicture) picture = draw (study, TRUE);

      assert_boxes_nest_and_keep_apart (picture->layout);
    }
}

static void
test_edges_pass_through_no_node (void)
{
  g_autoptr (PvStudy) study = make_random_graph (60);
  g_autoptr (PvPicture) picture = draw (study, TRUE);
  const PvLayout *layout = picture->layout;

  for (guint i = 0; i < layout->stretches->len; i++)
    {
      PvStretch stretch = g_array_index (layout->stretches, PvStretch, i);

      for (guint k = 1; k < layout->boxes->len; k++)
        g_assert_true (
            pv_layout_get_box (layout, k)->is_open
            || !pv_rect_overlaps (pv_layout_get_box (layout, k)->rect,
                                  (PvRect){ stretch.x, stretch.top, 0, stretch.bottom - stretch.top }));
    }
}

static void
test_no_copy_is_hidden_without_a_trace (void)
{
  g_autoptr (PvStudy) study = make_random_graph (150);

  for (int all_open = FALSE; all_open <= TRUE; all_open++)
    {
      g_autoptr (PvPicture) picture = draw (study, all_open);

      for (guint i = 0; i < study->graph->n_edges; i++)
        {
          const PvBoxMarks *from =
              &picture->boxes[picture->layout->box_of_item[picture->layout->tree
                                                               ->item_of_node[study->graph->edges[i].from]]];
          guint shown = picture->layout->connectors_of_edge[i].shown;

          if (study->copies->by_edge[i] != PV_NONE)
            g_assert_cmpuint (shown != PV_NONE ? picture->connectors[shown].traffic.in_step.count
                                               : from->inside.in_step.count + from->stub[TRUE].in_step.count,
                              >, 0);
        }
    }
}

static void
test_tree_follows_scopes (void)
{
  g_autoptr (PvStudy) study = pv_test_open (NODE ("w", "NoOp", "", "") NODE ("w/read", "NoOp", "", "")
                                                NODE ("only/one/here", "NoOp", "", ""),
                                            NULL);
  g_autoptr (PvTree) tree = pv_tree_new (study->typing, study->document->positions, NULL, FALSE);
  guint namesake = tree->item_of_node[pv_test_find (study, "w")];

  g_assert_cmpstr (tree->items[tree->items[namesake].parent].name, ==, "w");
  g_assert_true (pv_tree_get_scope (tree, namesake).node_only);
  g_assert_cmpstr (tree->items[tree->item_of_node[pv_test_find (study, "only/one/here")]].label, ==,
                   "only/one/here");
}

static void
test_large_graphs_fold_constants (void)
{
  for (guint n_nodes = 50; n_nodes <= 150; n_nodes += 100)
    {
      g_autoptr (PvStudy) study = make_random_graph (n_nodes);
      g_autoptr (PvTree) tree = pv_tree_new (study->typing, study->document->positions, NULL, FALSE);

      g_assert_cmpint (tree->items[tree->item_of_node[1]].kind, ==,
                       study->graph->n_nodes > 200 ? PV_ITEM_CHIP : PV_ITEM_NODE);
    }
}

static void
test_too_much_for_graphviz (void)
{
  g_autoptr (GString) text = g_string_new (NODE ("n0", "NoOp", "", "") NODE ("n1", "NoOp", "'^n0'", ""));
  g_autoptr (PvStudy) study = NULL;
  g_autoptr (PvPicture) picture = NULL;

  for (guint i = 2; i < 1500; i++)
    g_string_append_printf (text, NODE ("n%u", "NoOp", "'^n%u', '^n%u'", ""), i, i - 1, i / 2);
  study = pv_test_open (text->str, NULL);
  picture = draw (study, TRUE);
  assert_boxes_nest_and_keep_apart (picture->layout);
}

static char *
export_as (const PvPicture *picture, const char *name, char **note)
{
  g_assert_true (pv_export (picture, &(PvExportOptions){ .page.theme = &pv_theme_light },
                            pv_test_temporary_path (name), note, NULL));
  return pv_test_read_file (pv_test_temporary_path (name));
}

static void
test_svg_keeps_text_as_text (void)
{
  g_autoptr (PvStudy) study = pv_test_open (
      CONST ("<b>&\"é\\001", DIM (6), "1", DEVICE ("/cpu:0")) OP ("y", "Relu", "'<b>&\"é\\001'", ""), NULL);
  g_autoptr (PvPicture) picture = draw (study, TRUE);
  g_autoptr (GMarkupParseContext) xml = g_markup_parse_context_new (&(GMarkupParser){ 0 }, 0, NULL, NULL);
  g_autofree char *note = NULL;
  g_autofree char *svg = export_as (picture, "a.SVG", &note);

  g_assert_true (g_markup_parse_context_parse (xml, svg, -1, NULL)
                 && g_markup_parse_context_end_parse (xml, NULL));
  pv_assert_contains (svg, ">&lt;b&gt;&amp;&quot;é\xef\xbf\xbd</text>");
  pv_assert_contains (svg, ">24 bytes</text>");
  pv_assert_contains (svg, ">1 node</text>");
}

static void
test_tall_png_says_that_it_was_scaled (void)
{
  g_autoptr (GString) text = g_string_new (NODE ("n0", "NoOp", "", ""));
  g_autoptr (PvStudy) study = NULL;
  g_autoptr (PvPicture) picture = NULL;
  g_autofree char *note = NULL;
  g_autofree char *pdf = NULL;
  g_autofree char *png = NULL;

  for (guint i = 1; i < 600; i++)
    g_string_append_printf (text, NODE ("n%u", "NoOp", "'^n%u'", ""), i, i - 1);
  study = pv_test_open (text->str, NULL);
  picture = draw (study, TRUE);
  pdf = export_as (picture, "a.pdf", &note);
  g_assert_true (g_str_has_prefix (pdf, "%PDF"));
  g_assert_null (note);
  png = export_as (picture, "a.png", &note);
  g_assert_true (g_str_has_prefix (png, "\x89PNG"));
  pv_assert_contains (note, "scaled down");
}

/* The only children of this process are Graphviz's. */
static void
signal_graphviz (int number)
{
  g_autoptr (GDir) threads = g_dir_open ("/proc/self/task", 0, NULL);
  guint n_signalled = 0;

  for (const char *thread; (thread = g_dir_read_name (threads));)
    {
      g_autofree char *path = g_build_filename ("/proc/self/task", thread, "children", NULL);
      g_autofree char *children = NULL;

      if (g_file_get_contents (path, &children, NULL, NULL) && children[0])
        n_signalled += kill ((pid_t) g_ascii_strtoll (children, NULL, 10), number) == 0;
    }
  g_assert_cmpuint (n_signalled, ==, 1);
}

static void
test_layout_outlives_graphviz (gconstpointer number)
{
  if (!g_file_test ("/proc/thread-self/children", G_FILE_TEST_EXISTS))
    g_test_skip ("this kernel does not list a process's children");
  else if (g_test_subprocess ())
    {
      g_autoptr (PvStudy) first = make_random_graph (10);
      g_autoptr (PvStudy) second = make_random_graph (300);
      g_autoptr (PvPicture) picture = NULL;

      pv_picture_unref (draw (first, TRUE));
      signal_graphviz (GPOINTER_TO_INT (number));
      picture = draw (second, TRUE);
      assert_boxes_nest_and_keep_apart (picture->layout);
      if (GPOINTER_TO_INT (number) == SIGKILL)
        pv_assert_contains (picture->layout->failure, "was started again");

      /* A failure belongs to the layout that met it. */
      pv_picture_unref (picture);
      picture = draw (first, TRUE);
      g_assert_null (picture->layout->failure);
    }
  else
    {
      g_test_trap_subprocess (NULL, 0, 0);
      g_test_trap_assert_passed ();
    }
}

/* Graphviz 2.42 crashes within 100 of these, if one process gets them all from its start. */
static void
test_graphviz_lasts_through_many_questions (void)
{
  if (!g_test_subprocess ())
    {
      g_test_trap_subprocess (NULL, 0, 0);
      g_test_trap_assert_passed ();
      return;
    }
  for (gint32 i = 0; i < 100; i++)
    {
      gboolean has_border_ports = i % 2;
      const gint32 words[] = {
        5, has_border_ports, 2 * has_border_ports, 4, 40 + i, 160, 160, 8, 8, 0, 2, 1, 2, 1, 3, 2, 4
      };
      g_autoptr (GBytes) question = g_bytes_new (words, sizeof words);
      const char *failure = "not set";

      g_bytes_unref (pv_layers_solve (question, NULL, &failure));
      g_assert_cmpstr (failure, ==, NULL);
    }
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/tree/follows-scopes", test_tree_follows_scopes);
  g_test_add_func ("/tree/large-graphs-fold-constants", test_large_graphs_fold_constants);
  g_test_add_func ("/layout/boxes-nest-and-keep-apart", test_boxes_nest_and_keep_apart);
  g_test_add_func ("/layout/edges-pass-through-no-node", test_edges_pass_through_no_node);
  g_test_add_func ("/layout/too-much-for-graphviz", test_too_much_for_graphviz);
  g_test_add_data_func ("/layout/outlives-a-dead-graphviz", GINT_TO_POINTER (SIGKILL),
                        test_layout_outlives_graphviz);
  g_test_add_data_func ("/layout/outlives-a-stuck-graphviz", GINT_TO_POINTER (SIGSTOP),
                        test_layout_outlives_graphviz);
  g_test_add_func ("/layout/graphviz-lasts-through-many-questions",
                   test_graphviz_lasts_through_many_questions);
  g_test_add_func ("/picture/no-copy-is-hidden-without-a-trace", test_no_copy_is_hidden_without_a_trace);
  g_test_add_func ("/export/svg-keeps-text-as-text", test_svg_keeps_text_as_text);
  g_test_add_func ("/export/tall-png-says-that-it-was-scaled", test_tall_png_says_that_it_was_scaled);
  return g_test_run ();
}
