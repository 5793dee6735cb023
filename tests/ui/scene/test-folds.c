/* A model at a glance: its folds, its direction and its page. */
#include "tests/app/pv-test-cli.h"
#include "tests/ui/pv-test-model.h"
#include "ui/scene/fold/pv-folded-tree.h"
#include "ui/scene/paint/pv-picture.h"

#define N_LAYERS 12
#define PNG_SIZE_OFFSET 16

static PvStudy *
open_model (void)
{
  g_autofree char *text = pv_test_read_file (pv_test_write_model (N_LAYERS));

  return pv_test_open (text, "CPU:0,GPU:0=planned");
}

static void
assert_top_boxes (const PvStudy *study, const char *expected)
{
  g_autoptr (PvTree) tree = pv_tree_new_folded (study, NULL);
  g_autoptr (GString) labels = g_string_new (NULL);
  const PvItem *root = &tree->items[PV_ROOT];

  for (guint i = 0; i < root->n_children; i++)
    g_string_append_printf (labels, "[%s]", tree->items[root->children[i]].label);
  g_assert_cmpstr (labels->str, ==, expected);
  g_assert_cmpuint (root->n_nodes, ==, study->graph->n_nodes);
}

static void
test_alike_layers_on_one_device_share_a_box (void)
{
  g_autoptr (PvStudy) study = open_model ();
  g_autoptr (PvStudy) pinned = pv_test_pin (study, "layer_4", "CPU:0");

  assert_top_boxes (study, "[input][layer_0–11 ×12][head]");
  assert_top_boxes (pinned, "[input][layer_0–3 ×4][layer_4][layer_5–11 ×7][head]");
}

static void
test_unnamed_layers_form_blocks_by_repeating (void)
{
  static const char *const kinds[] = { "attention", "dense", "dense", "norm" };
  const guint n_layers = 6 * G_N_ELEMENTS (kinds);
  g_autofree char *plain = pv_test_read_file (pv_test_write_model (n_layers));
  g_autoptr (GString) text = g_string_new (plain);
  g_autoptr (PvStudy) study = NULL;

  for (guint layer = 0; layer < n_layers; layer++)
    {
      g_autofree char *old = g_strdup_printf ("layer_%u/", layer);
      g_autofree char *name = g_strdup_printf ("%s_%u/", kinds[layer % G_N_ELEMENTS (kinds)], layer);

      g_string_replace (text, old, name, 0);
    }
  study = pv_test_open (text->str, "CPU:0,GPU:0=planned");
  assert_top_boxes (study, "[input][block 1–6 ×6][head]");
}

static PvItemKind
get_kind_of (const PvStudy *study, const char *node)
{
  g_autoptr (PvTree) tree = pv_tree_new_folded (study, NULL);

  return tree->items[tree->item_of_node[pv_test_find (study, node)]].kind;
}

static void
test_a_weight_is_a_row_unless_it_is_copied (void)
{
  g_autoptr (PvStudy) study = open_model ();
  g_autoptr (PvStudy) pinned = pv_test_pin (study, "head/kernel", "CPU:0");

  g_assert_cmpint (get_kind_of (study, "head/kernel"), ==, PV_ITEM_CHIP);
  g_assert_cmpint (get_kind_of (pinned, "head/kernel"), ==, PV_ITEM_NODE);
}

/* With every other layer on the CPU, so that none fold. */
static PvLayout *
lay_out_long_chain (PvOrientation orientation, PvSize space)
{
  g_autoptr (PvStudy) study = open_model ();
  g_autoptr (PvTree) tree = NULL;
  g_autofree guint8 *is_open = NULL;

  for (guint layer = 0; layer < N_LAYERS; layer += 2)
    {
      g_autofree char *scope = g_strdup_printf ("layer_%u", layer);
      g_autoptr (PvStudy) before = study;

      study = pv_test_pin (before, scope, "CPU:0");
    }
  tree = pv_tree_new_folded (study, NULL);
  is_open = pv_tree_dup_open_flags (tree, study->document->view.is_open);
  return pv_layout_new_fitted (tree, is_open, study->document->positions,
                               &(PvView){ .orientation = orientation }, space, NULL);
}

static void
test_a_long_chain_wraps_unless_it_has_a_direction (void)
{
  const PvSize space = { .width = 1280, .height = 720 };
  g_autoptr (PvLayout) automatic = lay_out_long_chain (PV_ORIENTATION_AUTOMATIC, space);
  g_autoptr (PvLayout) down = lay_out_long_chain (PV_ORIENTATION_DOWN, space);
  g_autoptr (PvLayout) right = lay_out_long_chain (PV_ORIENTATION_RIGHT, space);

  g_assert_cmpfloat (automatic->bounds.width, <=, space.width);
  g_assert_cmpfloat (automatic->bounds.height, <=, space.height);
  g_assert_cmpfloat (down->bounds.height, >, 3 * down->bounds.width);
  g_assert_cmpfloat (right->bounds.width, >, 3 * right->bounds.height);

  for (guint i = 1; i < automatic->boxes->len; i++)
    for (guint j = 1; j < i; j++)
      g_assert_false (
          pv_rect_overlaps (pv_layout_get_box (automatic, i)->rect, pv_layout_get_box (automatic, j)->rect));
}

/* It lasts as long as the test. */
static const char *
read_export (const char *name)
{
  char *text = pv_test_read_file (pv_test_temporary_path (name));

  g_test_queue_free (text);
  return text;
}

static void
test_a_page_has_its_shape_and_caption (void)
{
  const char *model = pv_test_write_model (N_LAYERS);

  CLI (0, "export", model, "-o", "a.svg", "--fit=1280x720");
  pv_assert_contains (read_export ("a.svg"), "viewBox=\"0 0 1280 720\"");
  pv_assert_contains (read_export ("a.svg"), "<title>input");
  pv_assert_contains (read_export ("a.svg"), "MatMul  512×512");
  pv_assert_contains (read_export ("a.svg"), "model.pbtxt");

  CLI (0, "export", model, "-o", "b.svg", "--no-caption", "--dark", "--transparent");
  g_assert_null (strstr (read_export ("b.svg"), "model.pbtxt"));

  CLI (0, "export", model, "-o", "a.png", "--fit=640x480");
  g_assert_true (memcmp (read_export ("a.png") + PNG_SIZE_OFFSET, "\0\0\x02\x80\0\0\x01\xe0", 8) == 0);

  pv_assert_contains (CLI (2, "export", model, "-o", "a.svg", "--fit=wide").err, "--fit");
  pv_assert_contains (CLI (2, "export", model, "-o", "a.svg", "--direction=up").err, "--direction");
}

static void
test_programs_get_every_node (void)
{
  const char *model = pv_test_write_model (N_LAYERS);

  CLI (0, "export", model, "-o", "a.csv", "--fetch=layer_0/op0");
  pv_assert_contains (read_export ("a.csv"), "head/kernel");
  CLI (0, "export", model, "-o", "a.dot", "--fetch=layer_0/op0");
  pv_assert_contains (read_export ("a.dot"), "head/kernel");
  CLI (0, "export", model, "-o", "a.svg", "--fetch=layer_0/op0", "--expand=all");
  pv_assert_contains (read_export ("a.svg"), "<title>head/op7");
}

int
main (int argc, char **argv)
{
  pv_test_init (&argc, &argv);
  g_test_add_func ("/folds/alike-layers-on-one-device-share-a-box",
                   test_alike_layers_on_one_device_share_a_box);
  g_test_add_func ("/folds/a-weight-is-a-row-unless-it-is-copied",
                   test_a_weight_is_a_row_unless_it_is_copied);
  g_test_add_func ("/folds/a-long-chain-wraps-unless-it-has-a-direction",
                   test_a_long_chain_wraps_unless_it_has_a_direction);
  g_test_add_func ("/folds/a-page-has-its-shape-and-caption", test_a_page_has_its_shape_and_caption);
  g_test_add_func ("/folds/programs-get-every-node", test_programs_get_every_node);
  g_test_add_func ("/folds/unnamed-layers-form-blocks-by-repeating",
                   test_unnamed_layers_form_blocks_by_repeating);
  return g_test_run ();
}
