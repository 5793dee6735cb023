/* What choosing a device in the window does to the pins. */
#pragma once

#include "core/study/pv-study.h"

/* The spec that sends @scopes to @device: the device's short name, unless a task has to be named too. It is
 * borrowed from @device. @scopes is an array of PvPin, whose specs are ignored. */
const char *pv_assign_get_spec (const PvStudy *study, const GArray *scopes, const PvDevice *device);

/* A new document in which @scopes, an array of PvPin, have @spec and no pins beneath them. Outer scopes are
 * kept first, so that the inner ones win. With an empty @spec they ask for no device at all. */
PvDocument *pv_assign (const PvStudy *study, const GArray *scopes, const char *spec);

typedef enum
{
  PV_MOVE_WHOLE_LAYERS =
      1 << 0,                 /* a layer's weights, gradients and optimiser go along, and a node's gradient */
  PV_MOVE_VARIABLES = 1 << 1, /* variables leave their parameter servers, too */
} PvMoveFlags;

/* What a right-click does: a new document in which @scopes, an array of PvPin, have @spec, with the further
 * pins that it takes to do what @flags say. */
PvDocument *pv_assign_move (const PvStudy *study, const GArray *scopes, const char *spec, PvMoveFlags flags);

/* A new document in which @scopes, an array of PvPin, have been moved as by pv_assign_move() to the machine's
 * device with that index. With PV_NONE they ask for no device. */
PvDocument *pv_assign_choose (const PvStudy *study, const GArray *scopes, guint device, PvMoveFlags flags);

/* Adds a sentence to @notes if @pins, an array of PvPin, leave twins under gradients/ behind. */
void pv_assign_note_twins (const PvStudy *study, const GArray *pins, GPtrArray *notes);

/* The flags that make a difference to a move of @scopes, an array of PvPin. */
PvMoveFlags pv_assign_get_move_choices (const PvStudy *study, const GArray *scopes);

/* A new document without the pin at @index. */
PvDocument *pv_assign_remove_pin (const PvDocument *document, guint index);

/* A new document in which no node asks for a device. */
PvDocument *pv_assign_clear_all (const PvStudy *study);

/* The distinct requests of the graph, as Python spells them, sorted: a new array of interned strings. */
GPtrArray *pv_assign_list_requests (const PvStudy *study);

/* A new document in which whatever asks for @request asks for @spec instead. @request is spelt as
 * pv_assign_list_requests() has it. */
PvDocument *pv_assign_replace (const PvStudy *study, const char *request, const char *spec);

/* A new sentence on what the device scope @text would come to on @machine. Fails if @text is no such
 * scope. */
char *pv_assign_describe_scope (const PvMachine *machine, const char *text, GError **error);

/* The device string that all nodes of @scopes, an array of PvPin, share; NULL if they differ. It is
 * borrowed. */
const char *pv_assign_get_common_request (const PvStudy *study, const GArray *scopes);
