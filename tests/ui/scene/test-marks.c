/* What a picture says beside the devices: kinds of copies, fates, feeds, and the shape of the graph. */
#include "tests/pv-test.h"
#include "ui/scene/export/pv-export.h"

#define MACHINE "CPU:0,GPU:0=planned"
#define N_HEADS 21

static PvPicture *
draw (PvStudy *study, gboolean opens_all)
{
  g_autoptr (PvTree) tree = pv_tree_new (study->typing, study->document->positions, NULL, FALSE);
  g_autofree guint8 *is_open = pv_tree_dup_open_flags (tree, study->document->view.is_open);
  g_autoptr (PvLayout) layout = NULL;

  if (opens_all)
    memset (is_open, TRUE, tree->n_items);
  layout = pv_layout_new (tree, is_open, study->document->positions, (PvLayoutFormat){ 0 }, NULL);
  return pv_picture_new (layout, study, NULL);
}

static char *
dup_svg (PvStudy *study)
{
  g_autoptr (PvPicture) picture = draw (study, TRUE);
  g_autofree char *note = NULL;
  PvExportOptions options = { .page.theme = &pv_theme_light, .scale = 1 };

  g_assert_true (pv_export (picture, &options, pv_test_temporary_path ("out.svg"), &note, NULL));
  return pv_test_read_file (pv_test_temporary_path ("out.svg"));
}

static void
test_copies_to_host_memory_have_their_size (void)
{
  g_autoptr (PvStudy) study =
      pv_test_open (NODES (CONST ("x", DIM (8), "1", ""),
                           NODE ("ids", "Cast", "'x'", TYPE ("SrcT", "FLOAT") TYPE ("DstT", "INT32")),
                           NODE ("twice", "AddV2", "'ids', 'ids'", TYPE ("T", "INT32"))),
                    MACHINE);
  g_autofree char *svg = dup_svg (study);

  pv_assert_contains (svg, ">host 32 bytes<");
  pv_assert_contains (svg, "via host: GPU ↔ host memory");
  g_assert_null (strstr (strstr (svg, ">host 32 bytes<") + 1, ">host 32 bytes<"));
}

static void
test_a_copy_off_the_bus_says_so (void)
{
  g_autoptr (PvStudy) study = pv_test_open (NODES (CONST ("x", DIM (2), "1", ""), OP ("a", "Neg", "'x'", ""),
                                                   OP ("b", "Neg", "'a'", DEVICE ("/cpu:1"))),
                                            "CPU:0,CPU:1");
  g_autofree char *svg = dup_svg (study);

  pv_assert_contains (svg, ">8 bytes, off bus<");
  g_assert_null (strstr (svg, "copy between devices"));
}

static void
test_fates_and_feeds_are_tagged (void)
{
  g_autoptr (PvStudy) study =
      pv_test_open_file (pv_test_source_path ("tests/data/keras_model"),
                         &(PvOptions){ .machine = (char *) MACHINE, .batch = (char *) "2" });
  g_autofree char *svg = dup_svg (study);

  pv_assert_contains (svg, ">fused<");
  pv_assert_contains (svg, ">removed<");
  pv_assert_contains (svg, ">feed ");
  pv_assert_contains (svg, ">result ");
  g_assert_null (strstr (svg, "copy between devices"));
}

static void
test_a_compiled_call_is_tagged (void)
{
  g_autoptr (PvStudy) study = pv_test_open (
      NODES (
          CONST ("x", DIM (2), "1", ""), CALL ("call", "f", "'x'", ATTR ("_XlaMustCompile", "b: true")),
          "library {" FUNCTION ("f", IN_BODY ("inner", "Neg", "'x'", TYPE ("T", "FLOAT")), "inner:y:0") "}"),
      MACHINE);
  g_autofree char *svg = dup_svg (study);

  pv_assert_contains (svg, ">XLA: one op<");
  pv_assert_contains (svg, ">inner<");
}

static void
test_heads_stay_joined_to_their_trunk (void)
{
  g_autoptr (GString) text =
      g_string_new (NODES (SHAPED ("x", "Placeholder", DIM (2), ""), OP ("trunk", "Neg", "'x'", ""),
                           SHAPED ("rate", "Placeholder", DIM (2), "")));
  g_autoptr (PvStudy) study = NULL;
  g_autoptr (PvPicture) picture = NULL;
  const PvTree *tree;

  for (guint i = 0; i < N_HEADS; i++)
    g_string_append_printf (text, OP ("head%u", "Mul", "'trunk', 'rate'", ""), i);
  study = pv_test_open (text->str, MACHINE);
  picture = draw (study, TRUE);
  tree = picture->layout->tree;

  g_assert_cmpuint (tree->n_links, ==, 1 + 2 * N_HEADS);
  for (guint i = 0; i < tree->n_links; i++)
    g_assert_cmpint (tree->links[i].is_set_aside, ==,
                     g_str_equal (tree->items[tree->links[i].from].name, "rate"));
}

/* Each node reads the one before it, and every so often one far back, as a residual network's do. */
static void
test_automatic_groups_make_no_loop (void)
{
  g_autoptr (GString) text = g_string_new (SHAPED ("n0", "Placeholder", DIM (2), ""));
  g_autoptr (PvStudy) study = NULL;
  g_autoptr (PvPicture) picture = NULL;

  for (guint i = 1; i <= 900; i++)
    g_string_append_printf (text, OP ("n%u", "AddV2", "'n%u', 'n%u'", ""), i, i - 1,
                            i % 300 == 0 ? i / 300 - 1 : i - 1);
  study = pv_test_open (text->str, MACHINE);
  picture = draw (study, FALSE);

  g_assert_cmpuint (picture->layout->boxes->len, <, 100);
  for (guint i = 0; i < picture->layout->connectors->len; i++)
    g_assert_false (((const PvConnector *) picture->layout->connectors->pdata[i])->points_up);
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/marks/copies-to-host-memory-have-their-size",
                   test_copies_to_host_memory_have_their_size);
  g_test_add_func ("/marks/a-copy-off-the-bus-says-so", test_a_copy_off_the_bus_says_so);
  g_test_add_func ("/marks/fates-and-feeds-are-tagged", test_fates_and_feeds_are_tagged);
  g_test_add_func ("/marks/a-compiled-call-is-tagged", test_a_compiled_call_is_tagged);
  g_test_add_func ("/marks/heads-stay-joined-to-their-trunk", test_heads_stay_joined_to_their_trunk);
  g_test_add_func ("/marks/automatic-groups-make-no-loop", test_automatic_groups_make_no_loop);
  return g_test_run ();
}
