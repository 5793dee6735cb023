#include "core/study/pv-open-inputs.h"

#include "core/study/pv-inputs.h"

static gboolean
is_used (const PvStudy *study, PvEndpoint tensor)
{
  return study->step->runs[tensor.node]
         || study->step->is_fed[pv_typing_get_tensor_id (study->typing, tensor)];
}

GArray *
pv_study_list_open_inputs (const PvStudy *study)
{
  GArray *inputs = g_array_new (FALSE, FALSE, sizeof (PvEndpoint));

  for (guint node = 0; node < study->graph->n_nodes; node++)
    {
      if (!pv_typing_is_input (study->typing, node))
        continue;

      for (guint port = 0; port < study->typing->node_types[node].n_outputs; port++)
        {
          PvEndpoint tensor = { .node = node, .port = (int) port };
          PvShape declared = pv_input_get_declared_shape (study->typing, tensor);

          if (is_used (study, tensor) && pv_shapes_get (study->shapes, tensor)->dtype != PV_DTYPE_RESOURCE
              && pv_shape_count (&declared) == PV_UNKNOWN)
            g_array_append_val (inputs, tensor);
        }
    }
  return inputs;
}

char *
pv_study_dup_input_name (const PvStudy *study, PvEndpoint input)
{
  const PvDocument *document = study->document;
  g_autofree char *tensor = pv_graph_dup_tensor_name (study->graph, input);
  const char *key = pv_source_find_key (
      document->source, pv_source_find_signature (document->source, document->targets), "inputs", tensor);

  if (key)
    return g_strdup (key);
  if (study->typing->node_types[input.node].n_outputs == 1)
    return g_strdup (study->graph->nodes[input.node]->name);
  return g_steal_pointer (&tensor);
}

static gboolean
lacks_only_batch (const PvShape *shape)
{
  return shape->rank > 0 && pv_shape_count_range (shape, 1, shape->rank) != PV_UNKNOWN;
}

PvEndpoint
pv_study_find_unsized_input (const PvStudy *study)
{
  g_autoptr (GArray) inputs = pv_study_list_open_inputs (study);

  for (guint i = 0; i < inputs->len; i++)
    {
      PvEndpoint input = g_array_index (inputs, PvEndpoint, i);

      if (pv_shape_count (&pv_shapes_get (study->shapes, input)->shape) == PV_UNKNOWN)
        return input;
    }
  return (PvEndpoint){ .node = PV_NONE };
}

/* "--dim batch=N --dim length=N"; NULL unless each open dimension of @input has a name. */
static char *
dup_dim_options (const PvStudy *study, PvEndpoint input)
{
  const PvShape *shape = &pv_shapes_get (study->shapes, input)->shape;
  g_autoptr (GString) options = g_string_new (NULL);

  for (int axis = 0; axis < shape->rank; axis++)
    {
      const char *name = pv_graph_get_dim_name (study->graph, input, axis);

      if (shape->dim[axis] != PV_UNKNOWN)
        continue;
      if (!name)
        return NULL;
      g_string_append_printf (options, "%s--dim %s=N", options->len > 0 ? " " : "", name);
    }
  return options->len > 0 ? g_strdup (options->str) : NULL;
}

char *
pv_study_dup_size_option (const PvStudy *study, PvEndpoint input)
{
  g_autofree char *name = pv_study_dup_input_name (study, input);
  g_autofree char *dims = dup_dim_options (study, input);

  if (dims)
    /* Translators: %s is some options of the command line. */
    return g_strdup_printf (_ ("Give %s."), dims);
  if (lacks_only_batch (&pv_shapes_get (study->shapes, input)->shape))
    return g_strdup (_ ("Give --batch N."));
  return g_strdup_printf (_ ("Give --shape %s=N,N…"), name);
}

char *
pv_study_dup_size_hint (const PvStudy *study)
{
  PvEndpoint input = pv_study_find_unsized_input (study);
  g_autofree char *name = NULL;
  g_autofree char *option = NULL;

  if (input.node == PV_NONE)
    return NULL;

  name = pv_study_dup_input_name (study, input);
  option = pv_study_dup_size_option (study, input);
  return g_strdup_printf (_ ("Some sizes are unknown, since '%s' has the shape %s. %s"), name,
                          PV_SHAPE_TEXT (&pv_shapes_get (study->shapes, input)->shape), option);
}

gboolean
pv_study_lacks_sizes (const PvStudy *study)
{
  return pv_study_find_unsized_input (study).node != PV_NONE;
}

char *
pv_study_describe_sizes (const PvStudy *study)
{
  if (pv_study_lacks_sizes (study))
    return g_strdup (_ ("Sizes unknown"));
  if (study->document->batch > 0)
    return g_strdup_printf (_ ("Batch %lld"), (long long) study->document->batch);
  if (g_hash_table_size (study->document->shapes) > 0 || g_hash_table_size (study->document->dims) > 0)
    return g_strdup (_ ("Sizes given"));
  return NULL;
}

static gboolean
has_open_batch (const PvStudy *study, PvEndpoint input)
{
  PvShape declared = pv_input_get_declared_shape (study->typing, input);

  return declared.rank > 0 && declared.dim[0] == PV_UNKNOWN;
}

void
pv_study_note_unused_batch (const PvStudy *study, GPtrArray *notes)
{
  g_autoptr (GArray) inputs = pv_study_list_open_inputs (study);

  for (guint i = 0; i < inputs->len; i++)
    if (has_open_batch (study, g_array_index (inputs, PvEndpoint, i)))
      return;
  g_ptr_array_add (
      notes, g_strdup (_ (
                 "No input of the step has a shape with an unknown first dimension, so --batch sets none.")));
}

/* That of an input whose size is known already, which the others then have to match; else 0. */
static gint64
find_batch (const PvStudy *study)
{
  g_autoptr (GArray) inputs = pv_study_list_open_inputs (study);

  for (guint i = 0; i < inputs->len; i++)
    {
      PvEndpoint input = g_array_index (inputs, PvEndpoint, i);
      const PvShape *shape = &pv_shapes_get (study->shapes, input)->shape;

      if (has_open_batch (study, input) && shape->rank > 0 && shape->dim[0] > 0)
        return MIN (shape->dim[0], PV_MAX_BATCH);
    }
  return 0;
}

static void
note_assumed_size (const PvStudy *study, PvEndpoint input, gint64 batch, GPtrArray *notes)
{
  PvShape shape = pv_shapes_get (study->shapes, input)->shape;
  g_autofree char *name = pv_study_dup_input_name (study, input);

  if (batch > 0 && shape.rank > 0 && shape.dim[0] == PV_UNKNOWN)
    shape.dim[0] = batch;
  if (pv_shapes_get (study->shapes, input)->dtype == PV_DTYPE_STRING)
    g_ptr_array_add (
        notes,
        g_strdup_printf (_ ("'%s' is fed empty strings. To feed it text, give it a .npy file."), name));
  if (shape.rank == PV_UNKNOWN)
    g_ptr_array_add (notes,
                     g_strdup_printf (_ ("'%s' has no known shape, so it is fed a single number."), name));
  else if (pv_shape_count (&shape) == PV_UNKNOWN)
    g_ptr_array_add (notes,
                     g_strdup_printf (_ ("'%s' has the shape %s, so it is fed with 1 for each unknown size."),
                                      name, PV_SHAPE_TEXT (&shape)));
}

PvDocument *
pv_study_feed_at_random (const PvStudy *study, GPtrArray *notes)
{
  PvDocument *document = pv_document_copy (study->document);
  PvFeedSpec feed_spec = { .kind = PV_FEED_RANDOM };

  if (document->batch == 0)
    document->batch = find_batch (study);
  for (guint node = 0; node < study->graph->n_nodes; node++)
    {
      PvEndpoint input = { .node = node, .port = 0 };
      g_autofree char *name = NULL;

      if (!study->step->runs[node] || !pv_typing_has_role (study->typing, node, PV_ROLE_INPUT)
          || !pv_dtype_is_in (pv_shapes_get (study->shapes, input)->dtype, PV_ANY_MOVABLE))
        continue;
      name = pv_graph_dup_tensor_name (study->graph, input);
      feed_spec.seed++;
      pv_document_set_feed (document, name, &feed_spec);
      note_assumed_size (study, input, document->batch, notes);
    }
  return document;
}
