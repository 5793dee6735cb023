/* Device names as TensorFlow's placer reads them. pv-device-spec.h has Python's looser spelling. */
#pragma once

#include <glib.h>

typedef enum
{
  PV_FIELD_JOB,
  PV_FIELD_REPLICA,
  PV_FIELD_TASK,
  PV_FIELD_TYPE,
  PV_FIELD_INDEX,
  PV_N_FIELDS,
} PvField;

/* A set of fields, as bits. */
#define PV_FIELD_BIT(field) (1u << (field))
#define PV_FIELDS_OF_TASK \
  (PV_FIELD_BIT (PV_FIELD_JOB) | PV_FIELD_BIT (PV_FIELD_REPLICA) | PV_FIELD_BIT (PV_FIELD_TASK))
#define PV_FIELDS_OF_DEVICE (PV_FIELD_BIT (PV_FIELD_TYPE) | PV_FIELD_BIT (PV_FIELD_INDEX))

/* All zeros sets nothing. */
typedef struct
{
  guint set;
  gint32 value[PV_N_FIELDS]; /* quarks for the job and the type; 0 where unset */
} PvDeviceName;

/* Reads a name such as "/job:ps/device:GPU:0". FALSE, with nothing set in @out, if it is malformed. */
gboolean pv_device_name_parse (const char *text, PvDeviceName *out);

/* The name as TensorFlow spells it. The caller frees the result. */
char *pv_device_name_to_string (const PvDeviceName *self);

/* For use in a sentence: "GPU:1", "any GPU", "/job:ps/task:0". The caller frees the result. */
char *pv_device_name_describe (const PvDeviceName *self);

/* The job, interned; NULL if it is unset. */
const char *pv_device_name_get_job (const PvDeviceName *self);

/* The type, such as "GPU", interned; NULL if it is unset. */
const char *pv_device_name_get_type (const PvDeviceName *self);

/* Sets one field. For the job and the type, @value is a quark. */
void pv_device_name_set (PvDeviceName *self, PvField field, gint32 value);

/* Unsets the @fields, which are bits from PV_FIELD_BIT(). */
void pv_device_name_unset (PvDeviceName *self, guint fields);

/* The number of fields that are set. */
guint pv_device_name_count_fields (const PvDeviceName *self);

/* Writes every field that @other sets over @self. */
void pv_device_name_overwrite (PvDeviceName *self, const PvDeviceName *other);

/* The bits of the fields that both set, and differently. A device fits a name that has no clash with it. */
guint pv_device_name_clashes (const PvDeviceName *a, const PvDeviceName *b);

/* Adds the fields of @other to @self. Fails on a clash and then changes nothing, except that when
 * @lenient a clash of type or index leaves that field unset. */
gboolean pv_device_name_combine (PvDeviceName *self, const PvDeviceName *other, gboolean lenient);

gboolean pv_device_name_equal (const PvDeviceName *a, const PvDeviceName *b);

static inline gboolean
pv_device_name_has (const PvDeviceName *self, PvField field)
{
  return (self->set & PV_FIELD_BIT (field)) != 0;
}
