/* What choosing a device in the window does to the pins. */
#pragma once

#include "core/study/pv-study.h"

/* The spec that sends the @scopes to @device: its short name, unless a task has to be named too.
 * Here and below @scopes is an array of PvPin, whose specs are ignored. */
const char *pv_assign_get_spec (const PvStudy *study, const GArray *scopes, const PvDevice *device);

/* A document in which the @scopes have @spec, and no pins beneath them. Outer scopes are kept first, so
 * that the inner ones win. With an empty @spec they ask for no device at all. */
PvDocument *pv_assign (const PvStudy *study, const GArray *scopes, const char *spec);

typedef enum
{
  PV_MOVE_GRADIENTS = 1 << 0, /* the twins of the scopes under gradients/ go along */
  PV_MOVE_VARIABLES = 1 << 1, /* variables leave their parameter servers, too */
} PvMoveFlags;

/* What a right-click does: pv_assign(), and the further pins that it takes to do what the user means. */
PvDocument *pv_assign_move (const PvStudy *study, const GArray *scopes, const char *spec, PvMoveFlags flags);

/* The same for one of the machine's devices, or with PV_NONE for none. */
PvDocument *pv_assign_choose (const PvStudy *study, const GArray *scopes, guint device, PvMoveFlags flags);

/* A sentence on each twin under gradients/ that the @pins leave behind is added to @notes. */
void pv_assign_note_twins (const PvStudy *study, const GArray *pins, GPtrArray *notes);

/* The flags that make a difference to these scopes. */
PvMoveFlags pv_assign_get_move_choices (const PvStudy *study, const GArray *scopes);

PvDocument *pv_assign_remove_pin (const PvDocument *document, guint index);

/* No node asks for a device any more. */
PvDocument *pv_assign_clear_all (const PvStudy *study);

/* The distinct requests of the graph, as Python spells them, sorted: a new array of interned strings. */
GPtrArray *pv_assign_list_requests (const PvStudy *study);

/* Whatever asks for @request, one of those, asks for @spec instead. */
PvDocument *pv_assign_replace (const PvStudy *study, const char *request, const char *spec);

/* Checks a scope as it is typed, and says what it would come to on @machine. */
char *pv_assign_describe_scope (const PvMachine *machine, const char *text, GError **error);

/* The device string that all nodes of the @scopes share; NULL if they differ. */
const char *pv_assign_get_common_request (const PvStudy *study, const GArray *scopes);
