#include "core/formats/pv-finding.h"

#include <glib/gi18n.h>

static const struct
{
  const char *title;
  const char *key;
} kinds[] = {
  [PV_FINDING_REFUSAL] = { N_ ("Could not be placed"), "refusal" },
  [PV_FINDING_NO_GPU] = { N_ ("No GPU"), "no_gpu" },
  [PV_FINDING_HAS_KERNEL] = { N_ ("Has a GPU kernel"), "has_kernel" },
  [PV_FINDING_NO_KERNEL] = { N_ ("No GPU kernel"), "no_kernel" },
  [PV_FINDING_UNKNOWN_OP] = { N_ ("Unknown op"), "unknown_op" },
  [PV_FINDING_CARD] = { N_ ("Card"), "card" },
};

const char *
pv_finding_kind_get_title (PvFindingKind kind)
{
  return _ (kinds[kind].title);
}

const char *
pv_finding_kind_get_key (PvFindingKind kind)
{
  return kinds[kind].key;
}
