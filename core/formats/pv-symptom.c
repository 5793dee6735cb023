#include "core/formats/pv-symptom.h"

#include <glib/gi18n.h>

static const struct
{
  const char *title;
  const char *key;
} kinds[] = {
  [PV_SYMPTOM_REFUSAL] = { .title = N_ ("Could not be placed"), .key = "refusal" },
  [PV_SYMPTOM_NO_GPU] = { .title = N_ ("No GPU"), .key = "no_gpu" },
  [PV_SYMPTOM_HAS_KERNEL] = { .title = N_ ("Has a GPU kernel"), .key = "has_kernel" },
  [PV_SYMPTOM_NO_KERNEL] = { .title = N_ ("No GPU kernel"), .key = "no_kernel" },
  [PV_SYMPTOM_REFUSED_ATTRIBUTE] = { .title = N_ ("Refused attribute"), .key = "attribute" },
  [PV_SYMPTOM_COPIES] = { .title = N_ ("Copies"), .key = "copies" },
  [PV_SYMPTOM_SHAPE_ARITHMETIC] = { .title = N_ ("Shape arithmetic, harmless"), .key = "shape_arithmetic" },
  [PV_SYMPTOM_REMARK] = { .title = N_ ("Remark"), .key = "remark" },
  [PV_SYMPTOM_UNKNOWN_OP] = { .title = N_ ("Unknown op"), .key = "unknown_op" },
  [PV_SYMPTOM_CARD] = { .title = N_ ("Card"), .key = "card" },
};

const char *
pv_symptom_kind_get_title (PvSymptomKind kind)
{
  g_return_val_if_fail (kind < G_N_ELEMENTS (kinds), NULL);

  return _ (kinds[kind].title);
}

const char *
pv_symptom_kind_get_key (PvSymptomKind kind)
{
  g_return_val_if_fail (kind < G_N_ELEMENTS (kinds), NULL);

  return kinds[kind].key;
}
