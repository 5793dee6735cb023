/* One thing that a log or an error shows. */
#pragma once

#include <glib.h>

/* In the order in which they are listed. */
typedef enum
{
  PV_SYMPTOM_REFUSAL,
  PV_SYMPTOM_NO_GPU,
  PV_SYMPTOM_HAS_KERNEL, /* the op could have been on a GPU, at least for some types */
  PV_SYMPTOM_NO_KERNEL,
  PV_SYMPTOM_REFUSED_ATTRIBUTE,
  PV_SYMPTOM_COPIES,
  PV_SYMPTOM_SHAPE_ARITHMETIC,
  PV_SYMPTOM_UNKNOWN_OP,
  PV_SYMPTOM_CARD,
  PV_SYMPTOM_REMARK, /* on how the log has been read */
} PvSymptomKind;

typedef struct
{
  PvSymptomKind kind;
  char *subject; /* a node, an op or a device */
  guint count;   /* of the nodes that it is about, or 0 */
  char *text;    /* whole sentences */
} PvSymptom;

/* A static, translated title for people, such as "No GPU kernel". */
const char *pv_symptom_kind_get_title (PvSymptomKind kind);

/* A static key for programs, such as "no_kernel". */
const char *pv_symptom_kind_get_key (PvSymptomKind kind);
