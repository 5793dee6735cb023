/* What our JSON formats share. */
#pragma once

#include <jansson.h>

#include "core/base/pv-error.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (json_t, json_decref)

/* For a regular expression: any run of white space, and of comments as C and the shell have them. */
#define PV_BLANKS_AND_COMMENTS "(?:\\s++|(?:#|//)[^\\r\\n]*+|/\\*(?s:.*?)\\*/)*+"

/* Whether the content starts as a JSON object does. */
gboolean pv_json_sniff (GBytes *content);

/* The JSON in @content, owned by the caller. Errors name the line. */
json_t *pv_json_load (GBytes *content, GError **error);

/* Fails unless it is an object whose "format" is @format and whose "version" is at most @version. A file that
 * people write by hand may leave both out, if @is_marked is FALSE. */
gboolean pv_json_check_marks (json_t *json, const char *format, int version, gboolean is_marked,
                              GError **error);

/* json_unpack(), with a GError. */
gboolean pv_json_unpack (json_t *json, GError **error, const char *pattern, ...);

typedef enum
{
  PV_JSON_OPTIONAL,
  PV_JSON_REQUIRED,
} PvJsonNeed;

/* json_unpack() of one member of @object, with a GError that names @key: for files that people write. */
gboolean pv_json_unpack_member (json_t *object, const char *key, PvJsonNeed need, GError **error,
                                const char *pattern, ...);

/* What an object in a file stands for. */
typedef enum
{
  PV_JSON_OWNER_DEVICE,
  PV_JSON_OWNER_LINK,
  PV_JSON_OWNER_MACHINE,
  PV_JSON_OWNER_NODE,
  PV_JSON_OWNER_WORKLOAD,
} PvJsonOwner;

/* Adds a sentence to @notes for each key of @object that is not @known, a list that ends in NULL. Anything
 * but an object has no keys. */
void pv_json_note_unknown_keys (json_t *object, const char *const *known, PvJsonOwner owner,
                                GPtrArray *notes);

/* A member that is a long array. Its items are made one by one as they are printed, since all together would
 * take ten times the memory of their text. */
typedef struct
{
  const json_t *stand_in; /* an empty array, in its place */
  guint n_items;
  json_t *(*make_item) (gconstpointer data, guint index);
  gconstpointer data;
} PvJsonStream;

/* The text of @object, owned by the caller. Each item of a member gets one line, so that changing one thing
 * changes one line. @stream may be NULL. */
GBytes *pv_json_print (json_t *object, const PvJsonStream *stream);
