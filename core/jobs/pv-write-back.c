#include "core/jobs/pv-write-back.h"

#include "core/base/pv-file.h"
#include "core/document/pv-document-json.h"
#include "core/jobs/pv-layer-table.h"

gboolean
pv_write_back (const PvStudy *study, const char *path, GPtrArray *notes, GError **error)
{
  g_return_val_if_fail (path != NULL && notes != NULL, FALSE);

  if (pv_file_has_extension (path, PV_DOCUMENT_EXTENSION))
    return pv_document_save (study->document, path, error);
  if (pv_file_has_extension (path, PV_LAYER_TABLE_EXTENSION))
    return pv_layer_table_write (study, path, notes, error);
  return study->framework->jobs.write_back (study, path, notes, error);
}

const char *
pv_write_back_get_extension (const PvStudy *study)
{
  return study->framework->jobs.get_copy_extension (study);
}
