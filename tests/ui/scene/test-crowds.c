/* Large graphs: automatic groups, what is left out, and the painter that keeps up with them. */
#include <math.h>

#include "core/report/pv-filter.h"
#include "tests/pv-test.h"
#include "ui/scene/export/pv-export.h"
#include "ui/scene/paint/pv-paint.h"

/* Node i is called @name (i) and reads node @source (i), unless that is negative. Every seventh is on the
 * CPU. */
static PvStudy *
make_graph (guint n_nodes, char *(*name) (guint i), int (*source) (guint i))
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < n_nodes; i++)
    {
      g_autofree char *own = name (i);
      g_autofree char *read = source (i) < 0 ? NULL : name ((guint) source (i));

      if (read)
        g_string_append_printf (text, OP ("%s", "Neg", "'%s'", "device: '%s'"), own, read,
                                i % 7 ? "" : "/cpu:0");
      else
        g_string_append_printf (text, SHAPED ("%s", "Placeholder", DIM (2) DIM (-1), ""), own);
    }
  return pv_test_open (text->str, "CPU:0,GPU:0=planned");
}

static char *
name_plainly (guint i)
{
  return g_strdup_printf ("n%u", i);
}

static char *
name_like_keras (guint i)
{
  return g_strdup_printf ("conv%u_block%u_neg_%u", i / 100, i / 10 % 10, i % 10);
}

static int
read_previous (guint i)
{
  return (int) i - 1;
}

static int
read_first (guint i)
{
  return i ? 0 : -1;
}

static int
read_nothing (guint i)
{
  return -1;
}

static int
read_half_way_back (guint i)
{
  return i ? (int) i / 2 : -1;
}

static int
read_a_few_hubs (guint i)
{
  return i < 40 ? -1 : (int) (i % 40);
}

static PvTree *
make_tree (const PvStudy *study, const guint8 *is_hidden)
{
  return pv_tree_new (study->typing, study->document->positions, is_hidden, FALSE);
}

static PvPicture *
draw (PvStudy *study, const PvFilter *filter, const PvOverlay *overlay)
{
  g_autofree guint8 *is_hidden = pv_filter_dup_hidden (filter, study);
  g_autoptr (PvTree) tree = make_tree (study, is_hidden);
  g_autofree guint8 *is_open = pv_tree_dup_open_flags (tree, study->document->view.is_open);
  g_autoptr (PvLayout) layout =
      pv_layout_new (tree, is_open, study->document->positions, (PvLayoutFormat){ 0 }, NULL);

  return pv_picture_new (layout, study, overlay);
}

/* It lasts as long as the test. */
static const char *
render (const PvPicture *picture, const char *name, PvExportOptions options)
{
  g_autofree char *note = NULL;
  char *text;

  options.page.theme = options.page.theme ? options.page.theme : &pv_theme_light;
  text = g_bytes_unref_to_data (pv_export_render (picture, &options, name, &note, NULL), &(gsize){ 0 });
  g_test_queue_free (text);
  return text;
}

static void
test_no_group_is_crowded_whatever_the_shape (void)
{
  int (*const shapes[]) (guint) = { read_previous, read_first, read_nothing, read_a_few_hubs };

  for (guint shape = 0; shape < G_N_ELEMENTS (shapes); shape++)
    {
      g_autoptr (PvStudy) study = make_graph (5000, name_plainly, shapes[shape]);
      g_autoptr (PvTree) tree = make_tree (study, NULL);
      g_autoptr (GArray) scopes = g_array_new (FALSE, FALSE, sizeof (PvPin));

      for (guint i = PV_ROOT + 1; i < tree->n_items; i++)
        {
          g_assert_cmpuint (tree->items[tree->items[i].parent].n_children, <=, 64);
          g_assert_cmpuint (tree->items[i].depth, <=, 5);
          g_assert_true (!tree->items[i].is_automatic
                         || GPOINTER_TO_UINT (g_hash_table_lookup (tree->groups, tree->items[i].name)) == i);
          if (tree->items[i].parent == PV_ROOT)
            pv_tree_add_scopes (tree, i, scopes);
        }
      g_assert_cmpuint (scopes->len, ==, 5000);
    }
}

static void
test_groups_cut_few_edges (void)
{
  g_autoptr (PvStudy) study = make_graph (1000, name_plainly, read_previous);
  g_autoptr (PvTree) tree = make_tree (study, NULL);

  g_assert_cmpuint (tree->items[PV_ROOT].n_links, ==, tree->items[PV_ROOT].n_children - 1);
  g_assert_cmpstr (tree->items[tree->items[PV_ROOT].children[0]].label, ==, "Neg: n0 … n31");
}

static void
test_groups_follow_names (void)
{
  g_autoptr (PvStudy) study = make_graph (300, name_like_keras, read_previous);
  g_autoptr (PvTree) tree = make_tree (study, NULL);
  const PvItem *block = &tree->items[tree->items[tree->item_of_node[142]].parent];

  g_assert_cmpstr (block->label, ==, "conv1_block4_neg");
  g_assert_cmpstr (tree->items[block->parent].label, ==, "conv1");
}

static void
test_names_that_cut_the_flow_are_ignored (void)
{
  g_autoptr (PvStudy) study = make_graph (300, name_like_keras, read_a_few_hubs);
  g_autoptr (PvTree) tree = make_tree (study, NULL);

  g_assert_cmpuint (tree->items[tree->item_of_node[2]].parent, ==,
                    tree->items[tree->item_of_node[242]].parent);
}

static void
test_what_was_arranged_by_hand_stays_flat (void)
{
  g_autoptr (PvStudy) study = make_graph (300, name_plainly, read_previous);
  g_autoptr (PvTree) tree = NULL;

  for (guint i = 0; i < 300; i++)
    pv_positions_set (study->document->positions, study->graph->nodes[i]->name, FALSE,
                      (PvPosition){ .y = 100 * i });
  tree = make_tree (study, NULL);
  g_assert_cmpuint (tree->items[PV_ROOT].n_children, ==, 300);
}

static void
test_no_copy_is_left_out_without_a_trace (void)
{
  g_autoptr (PvStudy) study = make_graph (400, name_plainly, read_previous);
  g_auto (PvView) view = { 0 };
  g_autoptr (PvPicture) picture = NULL;
  guint n_traced;

  pv_filter_isolate (&view.filter, pv_test_scopes ("n9"));
  picture = draw (study, &view.filter, NULL);
  g_assert_cmpuint (picture->layout->tree->items[PV_ROOT].n_nodes, ==, 5);
  g_assert_cmpuint (pv_picture_get_marks_of_node (picture, 7)->stub[FALSE].in_step.count, ==, 1);

  n_traced = picture->boxes[0].inside.in_step.count + picture->on_show.in_step.count;
  g_assert_cmpuint (n_traced, ==, study->copies->in_step.count);
  pv_assert_contains (render (picture, "a.svg", (PvExportOptions){ 0 }),
                      ">395 nodes hidden, with 111 copies per run, size unknown<");
  pv_assert_contains (render (picture, "a.dot", (PvExportOptions){ 0 }),
                      "395 nodes left out, with 112 copies");
  g_assert_null (strstr (render (picture, "a.csv", (PvExportOptions){ 0 }), "\nn12,"));
}

static void
test_closed_groups_add_up (void)
{
  g_autoptr (PvStudy) study = make_graph (700, name_plainly, read_previous);
  g_autoptr (PvPicture) picture =
      draw (study, &(PvFilter){ 0 }, &(PvOverlay){ .has_picked = TRUE, .picked = 0 });
  const PvBoxMarks *first = pv_picture_get_marks_of_node (picture, 0);

  g_assert_cmpuint (first->device, ==, PV_SEVERAL);
  g_assert_cmpuint (g_array_index (first->shares, PvShare, 0).n_nodes, ==, 4);
  g_assert_cmpuint (g_array_index (first->shares, PvShare, 1).n_nodes, ==, 28);
  g_assert_cmpuint (first->inside.in_step.count, ==, 8);
  g_assert_true (first->is_lit && picture->is_lit[7] && !picture->is_lit[8]);
}

static void
test_close_up_edges_show_their_shapes (void)
{
  g_autoptr (PvStudy) study = make_graph (3, name_plainly, read_previous);
  g_autoptr (PvPicture) picture = draw (study, &(PvFilter){ 0 }, NULL);

  g_assert_null (strstr (render (picture, "a.svg", (PvExportOptions){ .scale = 1 }), ">2×?<"));
  pv_assert_contains (render (picture, "a.svg", (PvExportOptions){ .scale = 2 }), ">2×?<");
}

static void
test_view_is_exported_with_whole_boxes (void)
{
  g_autoptr (PvStudy) study = make_graph (30, name_plainly, read_previous);
  g_autoptr (PvPicture) picture = draw (study, &(PvFilter){ 0 }, NULL);
  PvRect box = pv_layout_get_box_of_node (picture->layout, 10)->rect;
  const char *svg = render (
      picture, "a.svg",
      (PvExportOptions){ .page = { .theme = &pv_theme_dark, .area = { box.x + 5, box.y + 5, 10, 10 } } });

  pv_assert_contains (svg, ">n10<");
  pv_assert_contains (svg, "fill=\"#232528\"");
  g_assert_null (strstr (svg, ">n9<"));
}

static void
test_view_is_listed_with_only_its_nodes (void)
{
  g_autoptr (PvStudy) study = make_graph (30, name_plainly, read_previous);
  g_autoptr (PvPicture) picture = draw (study, &(PvFilter){ 0 }, NULL);
  PvExportOptions options = { .page.area = pv_layout_get_box_of_node (picture->layout, 10)->rect };
  const char *csv = render (picture, "a.csv", options);
  const char *dot = render (picture, "a.dot", options);

  pv_assert_contains (csv, "\nn10,");
  g_assert_null (strstr (csv, "\nn9,"));
  pv_assert_contains (dot, "\"n10\" [op=");
  g_assert_null (strstr (dot, "\"n9\""));
}

static void
test_shading_by_memory (void)
{
  g_autoptr (PvStudy) study =
      pv_test_open (NODES (SHAPED ("g/big", "Placeholder", DIM (200000), ""),
                           OP ("g/neg", "Neg", "'g/big'", ""), SHAPED ("vague", "Placeholder", DIM (-1), "")),
                    NULL);
  g_autoptr (PvPicture) picture =
      draw (study, &(PvFilter){ 0 }, &(PvOverlay){ .colour_by = PV_COLOUR_BY_MEMORY });
  const char *svg = render (picture, "a.svg", (PvExportOptions){ 0 });

  g_assert_cmpint (picture->boxes[1].amount, ==, 1600000);
  pv_assert_contains (svg, ">800 kB<");
  pv_assert_contains (svg, ">from 10 kB (2)<");
  pv_assert_contains (svg, ">size unknown (1)<");
}

static void
test_planned_devices_get_the_predicted_time (void)
{
  g_autoptr (PvStudy) study = pv_test_open_example ("matmul-mixed", "CPU:0,GPU:0=planned");
  g_autoptr (PvRun) run = pv_test_run (study, NULL);
  g_autoptr (PvPicture) picture = draw (
      study, &(PvFilter){ 0 }, &(PvOverlay){ .colour_by = PV_COLOUR_BY_TIME, .timeline = run->timeline });

  g_assert_cmpuint (picture->shading.shades[pv_test_find (study, "a")], !=, PV_NONE);
  g_assert_cmpuint (picture->shading.shades[pv_test_find (study, "MatMul")], !=, PV_NONE);
  pv_assert_contains (render (picture, "a.svg", (PvExportOptions){ 0 }), "redicted");
}

static void
test_dot_keeps_text_as_text (void)
{
  g_autoptr (PvStudy) study = pv_test_open (
      NODES (CONST ("a\"&lt;\\\\", "", "1", DEVICE ("/cpu:0")), OP ("\\\\N", "Neg", "'a\"&lt;\\\\'", "")),
      NULL);
  g_autoptr (PvPicture) picture = draw (study, &(PvFilter){ 0 }, NULL);
  const char *dot = render (picture, "a.dot", (PvExportOptions){ 0 });

  pv_assert_contains (dot, "\"a\\\"&lt;\\\\\" -> \"\\\\N\" [output=0, input=0, label=\"4 bytes\"");
  pv_assert_contains (dot, "label=\"a\\\"&amp;lt;\\\\\\nConst · CPU:0\"");
}

static cairo_surface_t *
paint (const PvPicture *picture, PvRect shown, double zoom, gboolean by_cairo)
{
  cairo_surface_t *image = cairo_image_surface_create (CAIRO_FORMAT_RGB24, (int) (shown.width * zoom),
                                                       (int) (shown.height * zoom));
  g_autoptr (PvLabels) labels = pv_labels_new ();
  PvPixels pixels = pv_pixels_of_surface (image, shown);
  PvPainter painter;

  pixels.cr = cairo_create (image);
  painter = by_cairo ? pv_painter_for_cairo (pixels.cr) : pv_painter_for_pixels (&pixels);
  cairo_scale (pixels.cr, zoom, zoom);
  cairo_translate (pixels.cr, -shown.x, -shown.y);
  painter.box (&painter, shown, 0, PV_WHITE, PV_NO_STROKE);
  pv_paint_picture (&(PvPaint){ .painter = &painter,
                                .labels = labels,
                                .theme = &pv_theme_light,
                                .picture = picture,
                                .visible = shown,
                                .zoom = zoom });
  cairo_destroy (pixels.cr);
  return image;
}

static void
test_pixels_look_like_cairo (void)
{
  g_autoptr (PvStudy) study = make_graph (25, name_plainly, read_half_way_back);
  g_autoptr (PvPicture) picture = draw (study, &(PvFilter){ 0 }, NULL);

  for (guint quarters = 2; quarters <= 8; quarters *= 2)
    {
      PvPoint middle = pv_rect_get_centre (pv_layout_get_box_of_node (picture->layout, 1)->rect);
      PvRect shown = pv_rect_around (middle, 1600.0 / quarters, 1200.0 / quarters);
      cairo_surface_t *ours = paint (picture, shown, quarters / 4.0, FALSE),
                      *theirs = paint (picture, shown, quarters / 4.0, TRUE);
      guint n_inked = 0, n_unlike = 0;

      /* By the red of each pixel. */
      for (int i = 2; i < 400 * 300 * 4; i += 4)
        {
          n_inked += cairo_image_surface_get_data (theirs)[i] < 200;
          n_unlike +=
              abs (cairo_image_surface_get_data (ours)[i] - cairo_image_surface_get_data (theirs)[i]) > 48;
        }
      g_assert_cmpuint (n_inked, >, 300);
      g_assert_cmpuint (n_unlike, <, n_inked / 20);
      cairo_surface_destroy (ours);
      cairo_surface_destroy (theirs);
    }
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/crowds/no-group-is-crowded-whatever-the-shape",
                   test_no_group_is_crowded_whatever_the_shape);
  g_test_add_func ("/crowds/groups-cut-few-edges", test_groups_cut_few_edges);
  g_test_add_func ("/crowds/groups-follow-names", test_groups_follow_names);
  g_test_add_func ("/crowds/names-that-cut-the-flow-are-ignored", test_names_that_cut_the_flow_are_ignored);
  g_test_add_func ("/crowds/what-was-arranged-by-hand-stays-flat", test_what_was_arranged_by_hand_stays_flat);
  g_test_add_func ("/crowds/no-copy-is-left-out-without-a-trace", test_no_copy_is_left_out_without_a_trace);
  g_test_add_func ("/crowds/closed-groups-add-up", test_closed_groups_add_up);
  g_test_add_func ("/crowds/close-up-edges-show-their-shapes", test_close_up_edges_show_their_shapes);
  g_test_add_func ("/crowds/view-is-exported-with-whole-boxes", test_view_is_exported_with_whole_boxes);
  g_test_add_func ("/crowds/view-is-listed-with-only-its-nodes", test_view_is_listed_with_only_its_nodes);
  g_test_add_func ("/crowds/shading-by-memory", test_shading_by_memory);
  g_test_add_func ("/crowds/planned-devices-get-the-predicted-time",
                   test_planned_devices_get_the_predicted_time);
  g_test_add_func ("/crowds/dot-keeps-text-as-text", test_dot_keeps_text_as_text);
  g_test_add_func ("/crowds/pixels-look-like-cairo", test_pixels_look_like_cairo);
  return g_test_run ();
}
