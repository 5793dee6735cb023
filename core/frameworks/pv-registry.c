#include "core/base/pv-file.h"
#include "core/frameworks/onnx/pv-onnx.h"
#include "core/frameworks/pv-framework.h"
#include "core/frameworks/tensorflow/pv-tensorflow.h"
#include "core/frameworks/workload/pv-workloads.h"

#define SNIFFED_BYTES 4096

/* The default is the first. */
static const PvFramework *(*const registry[]) (void) = { pv_tensorflow_get, pv_workloads_get, pv_onnx_get };

const PvFramework *
pv_framework_get (guint index)
{
  return index < G_N_ELEMENTS (registry) ? registry[index]() : NULL;
}

const PvFramework *
pv_framework_get_default (void)
{
  return pv_framework_get (0);
}

const PvFramework *
pv_framework_find_reader (GBytes *content)
{
  for (guint i = 0; pv_framework_get (i); i++)
    if (pv_framework_get (i)->reading.sniff && pv_framework_get (i)->reading.sniff (content))
      return pv_framework_get (i);
  return pv_framework_get_default ();
}

/* The default takes any trace, so it is asked last. */
const PvFramework *
pv_framework_find_observer (GBytes *content)
{
  const PvFramework *usual = pv_framework_get_default ();

  for (guint i = 0; pv_framework_get (i); i++)
    {
      const PvFrameworkReading *reading = &pv_framework_get (i)->reading;

      if (reading->read_observation != usual->reading.read_observation
          && reading->sniff_observation (content))
        return pv_framework_get (i);
    }
  return usual;
}

GBytes *
pv_framework_locate_and_read (const char *location, char **path, GError **error)
{
  const PvFramework *framework = pv_framework_get_default ();
  g_autoptr (GBytes) start = NULL;

  /* A small file is read whole by any of them, and a pipe can be read only once. */
  if (g_file_test (location, G_FILE_TEST_IS_REGULAR))
    start = pv_file_read_part (location, 0, SNIFFED_BYTES, NULL);
  if (start)
    framework = pv_framework_find_reader (start);
  return framework->reading.locate_and_read (location, path, error);
}

gboolean
pv_framework_convert (const char *location, const char *python, PvProgressSink *progress, GError **error)
{
  for (guint i = 0; location && python && pv_framework_get (i); i++)
    {
      const PvFrameworkReading *reading = &pv_framework_get (i)->reading;

      if (reading->convert && !reading->convert (location, python, progress, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
borrows_settings (guint index)
{
  for (guint earlier = 0; earlier < index; earlier++)
    if (pv_framework_get (earlier)->settings == pv_framework_get (index)->settings)
      return TRUE;
  return FALSE;
}

const PvSetting *
pv_framework_get_any_setting (guint index)
{
  guint n_seen = 0;

  for (guint i = 0; pv_framework_get (i); i++)
    for (const PvSetting *setting = pv_framework_get (i)->settings; setting->key && !borrows_settings (i);
         setting++)
      if (n_seen++ == index)
        return setting;
  return NULL;
}

const PvFramework *
pv_graph_get_framework (const PvGraph *graph)
{
  for (guint i = 0; pv_framework_get (i); i++)
    if (pv_framework_get (i)->ops == graph->library.ops)
      return pv_framework_get (i);
  g_assert_not_reached ();
}

PvGraph *
pv_framework_adopt_graph (PvGraph *graph)
{
  PvLibrary library = graph->library;

  /* The ops of a graph that cannot be drawn were given by its file, so they are beyond doubt. */
  if (library.ops && !library.ops->is_drawable)
    return pv_graph_ref (graph);

  for (guint i = 0; pv_framework_get (i); i++)
    {
      const PvFramework *framework = pv_framework_get (i);

      if (framework->claims && framework->claims (graph))
        library.ops = framework->ops;
    }
  if (library.ops == graph->library.ops)
    return pv_graph_ref (graph);
  return pv_graph_new (graph->arena, graph->nodes, graph->n_nodes, &library, NULL);
}
